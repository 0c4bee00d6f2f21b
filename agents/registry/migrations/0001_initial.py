import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="IndexAddress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "url",
                    models.CharField(
                        help_text="The address of a registry's tao.json.",
                        max_length=500,
                        unique=True,
                        verbose_name="URL",
                    ),
                ),
                (
                    "enabled",
                    models.BooleanField(
                        default=True, help_text="Offer its packages on the Registry page and to agents."
                    ),
                ),
            ],
            options={
                "verbose_name": "index",
                "verbose_name_plural": "indexes",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Package",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=8)),
                ("title", models.CharField(max_length=100)),
                ("version", models.CharField(blank=True, max_length=40)),
                ("description", models.TextField(blank=True)),
                ("authority", models.JSONField()),
                ("index_url", models.CharField(max_length=500)),
                ("revision", models.CharField(max_length=40)),
                ("sha256", models.CharField(max_length=64)),
                ("digests", models.JSONField()),
                ("bundle", models.CharField(max_length=64)),
                ("requires", models.JSONField(default=list)),
                ("requested", models.BooleanField(default=False)),
                ("installed", models.DateTimeField(default=django.utils.timezone.now)),
                ("installed_by", models.CharField(blank=True, max_length=200)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
    ]
