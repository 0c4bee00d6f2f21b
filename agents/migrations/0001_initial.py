import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import agents.models.provider
import agents.models.secret


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="HeadEdit",
            fields=[
                ("name", models.SlugField(max_length=100, primary_key=True, serialize=False)),
                ("changes", models.JSONField(default=dict, editable=False)),
            ],
            options={
                "verbose_name": "head",
            },
        ),
        migrations.CreateModel(
            name="Provider",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "preset",
                    models.CharField(
                        choices=[
                            ("openai", "OpenAI"),
                            ("anthropic", "Anthropic"),
                            ("gemini", "Google Gemini"),
                            ("openrouter", "OpenRouter"),
                            ("azure", "Azure OpenAI"),
                            ("ollama", "Ollama"),
                            ("vllm", "vLLM"),
                            ("llamacpp", "llama.cpp"),
                            ("other", "Other, OpenAI-compatible"),
                        ],
                        max_length=20,
                        verbose_name="service",
                    ),
                ),
                ("name", models.SlugField(help_text="Heads name a model as <b>name/model</b>.", unique=True)),
                (
                    "base_url",
                    models.CharField(
                        blank=True,
                        help_text="Empty means the service's usual address. For Azure: https://RESOURCE.openai.azure.com/openai/v1",
                        max_length=500,
                        validators=[agents.models.provider.validate_base_url],
                        verbose_name="base URL",
                    ),
                ),
                (
                    "api_key",
                    agents.models.secret.SecretField(
                        blank=True,
                        help_text="Encrypted, and never shown again. Local servers need none.",
                        verbose_name="API key",
                    ),
                ),
                (
                    "default_model",
                    models.CharField(
                        blank=True,
                        help_text="As the provider spells it. For Azure, the deployment's name.",
                        max_length=200,
                    ),
                ),
                ("is_default", models.BooleanField(default=False, verbose_name="use for heads that name no model")),
                (
                    "free",
                    models.BooleanField(
                        blank=True,
                        choices=[(None, "Only if it is Ollama, vLLM or llama.cpp"), (True, "Yes"), (False, "No")],
                        help_text="No budget applies to a free provider.",
                        null=True,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ProjectTrust",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("fingerprint", models.CharField(max_length=64, unique=True)),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Workspace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(unique=True)),
                (
                    "path",
                    models.CharField(
                        help_text="The folder's absolute path, the same for the dashboard and every worker.",
                        max_length=1000,
                    ),
                ),
                (
                    "users",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Staff may use every workspace.",
                        related_name="workspaces",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ModelOverride",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.CharField(max_length=200)),
                (
                    "input_price",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="input price",
                    ),
                ),
                (
                    "output_price",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="output price",
                    ),
                ),
                (
                    "cached_price",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="cached input price",
                    ),
                ),
                (
                    "cache_write_price",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="cache write price",
                    ),
                ),
                (
                    "context_window",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="context window",
                    ),
                ),
                (
                    "requests_per_minute",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="requests per minute",
                    ),
                ),
                (
                    "tokens_per_minute",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="tokens per minute",
                    ),
                ),
                (
                    "max_concurrency",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="calls at once",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="overrides", to="agents.provider"
                    ),
                ),
            ],
            options={
                "ordering": ["model"],
                "constraints": [models.UniqueConstraint(fields=("provider", "model"), name="one_override_per_model")],
            },
        ),
    ]
