from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("swarms", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="crashes",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="mission",
            name="erase_after",
            field=models.FloatField(null=True),
        ),
        migrations.AlterField(
            model_name="mission",
            name="paused_for",
            field=models.CharField(
                blank=True,
                choices=[
                    ("person", "Person"),
                    ("budget", "Budget"),
                    ("trial", "Trial"),
                    ("provider", "Provider"),
                    ("crashes", "Crashes"),
                ],
                max_length=16,
            ),
        ),
    ]
