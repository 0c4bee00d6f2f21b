from django.db import migrations, models

import agents.models.secret


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="DataSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(help_text="A head lists this name under its data sources.", unique=True)),
                (
                    "description",
                    models.CharField(blank=True, help_text="What it holds. Agents read this.", max_length=500),
                ),
                (
                    "address",
                    models.CharField(
                        help_text="The absolute path of a SQLite file, or postgresql://reader@host:5432/database?sslmode=require",
                        max_length=1000,
                    ),
                ),
                (
                    "password",
                    agents.models.secret.SecretField(
                        blank=True, help_text="For PostgreSQL. The role should be granted SELECT and no more."
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
    ]
