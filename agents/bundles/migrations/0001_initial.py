import django.utils.timezone
from django.db import migrations, models

import agents.bundles.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Bundle",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=agents.bundles.models.new_bundle_id,
                        editable=False,
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("manifest", models.JSONField()),
                ("used", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("used", models.DateTimeField(default=django.utils.timezone.now)),
                ("data", models.BinaryField()),
            ],
        ),
    ]
