import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import agents.models.secret


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="McpServer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="Its tools are named name__tool.",
                        max_length=24,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[a-z][a-z0-9-]*\\Z", "Use small letters, digits and hyphens, a letter first."
                            )
                        ],
                    ),
                ),
                (
                    "command",
                    models.CharField(
                        blank=True,
                        help_text="For a stdio server, such as: uvx mcp-server-time. It runs as Hydra's account, with no sandbox.",
                        max_length=2000,
                    ),
                ),
                (
                    "environment",
                    agents.models.secret.SecretField(
                        blank=True, help_text='Variables for the command: TOKEN=abc REGION="north east"'
                    ),
                ),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="For a streamable HTTP server, instead.",
                        max_length=1000,
                        verbose_name="URL",
                    ),
                ),
                (
                    "headers",
                    agents.models.secret.SecretField(
                        blank=True, help_text='Headers for the URL: Authorization="Bearer abc"'
                    ),
                ),
            ],
            options={
                "verbose_name": "MCP server",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="McpTool",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("definition", models.TextField()),
                (
                    "level",
                    models.CharField(
                        choices=[("read", "Read-only"), ("mutate", "Changes things"), ("destructive", "Destructive")],
                        default="mutate",
                        max_length=12,
                    ),
                ),
                ("listed", models.BooleanField(default=True)),
                (
                    "server",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tools", to="mcp_servers.mcpserver"
                    ),
                ),
            ],
            options={
                "verbose_name": "tool",
                "ordering": ["server_id", "name"],
                "constraints": [models.UniqueConstraint(fields=("server", "name"), name="one_mcp_tool_per_name")],
            },
        ),
    ]
