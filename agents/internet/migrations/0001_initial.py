import django.core.validators
from django.db import migrations, models

import agents.models.secret


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="PrivateNetwork",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "network",
                    models.CharField(
                        help_text="An address such as 10.1.2.3, or a range such as 10.1.0.0/16. Everyone's missions may then read it.",
                        max_length=50,
                        unique=True,
                    ),
                ),
                ("note", models.CharField(blank=True, help_text="What is there.", max_length=200)),
            ],
            options={
                "ordering": ["network"],
            },
        ),
        migrations.CreateModel(
            name="SearchService",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[("searxng", "SearXNG"), ("brave", "Brave Search")], default="searxng", max_length=16
                    ),
                ),
                (
                    "address",
                    models.CharField(
                        blank=True,
                        help_text="SearXNG's, such as http://localhost:8080. Leave it empty for Brave.",
                        max_length=500,
                    ),
                ),
                ("key", agents.models.secret.SecretField(blank=True, help_text="For Brave.", verbose_name="API key")),
                (
                    "per_minute",
                    models.PositiveIntegerField(
                        default=60,
                        help_text="They are spaced evenly.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="searches per minute",
                    ),
                ),
                ("enabled", models.BooleanField(default=True, help_text="If several are, the oldest is used.")),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
    ]
