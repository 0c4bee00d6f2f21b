import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("swarms", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Surveyed",
            fields=[
                (
                    "mission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="surveyed",
                        serialize=False,
                        to="swarms.mission",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FoundPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                (
                    "mission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="swarms.mission",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("mission", "url"), name="one_row_per_page")],
            },
        ),
        migrations.CreateModel(
            name="NamedSite",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("site", models.TextField()),
                (
                    "budget",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="swarms.budget",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("budget", "site"), name="one_row_per_site")],
            },
        ),
    ]
