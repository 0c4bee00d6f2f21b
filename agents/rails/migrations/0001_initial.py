from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="StoredRail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(unique=True)),
                (
                    "definition",
                    models.TextField(
                        default='{\n  "title": "Check a release",\n  "rail": [\n    {\n      "task_id": 1,\n      "task_name": "read_changelog",\n      "constraints": ["- You MUST read CHANGELOG.md"],\n      "validation": "List the changes that could break a user\'s set-up.",\n      "sign_off": false\n    }\n  ]\n}\n',
                        help_text='As in a .taskrail.json file. "sign_off": true makes a task wait for a person.',
                    ),
                ),
            ],
            options={
                "verbose_name": "taskrail",
                "ordering": ["name"],
            },
        ),
    ]
