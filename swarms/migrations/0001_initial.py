import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import swarms.models.mission


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("agents", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Budget",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("limit_usd", models.FloatField(default=5.0)),
                ("spent_usd", models.FloatField(default=0)),
                ("limit_tokens", models.PositiveBigIntegerField(default=5000000)),
                ("spent_tokens", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("target", models.TextField()),
                ("objective", models.TextField(blank=True)),
                ("cells", models.JSONField(default=list)),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("shard", models.PositiveIntegerField(default=0)),
                ("attempt", models.PositiveIntegerField(default=1)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("running", "Running"),
                            ("success", "Success"),
                            ("incomplete", "Incomplete"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("summary", models.TextField(blank=True)),
                ("fields", models.JSONField(default=dict)),
                ("error", models.TextField(blank=True)),
                ("cause", models.CharField(blank=True, max_length=100)),
                ("coverage", models.FloatField(null=True)),
                ("top_confidence", models.FloatField(null=True)),
                ("unsupported", models.PositiveIntegerField(default=0)),
                ("details", models.JSONField(default=dict)),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("run_id", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("until", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("started", models.FloatField()),
                ("seen", models.FloatField()),
                ("jobs", models.PositiveIntegerField(default=0)),
                ("agents", models.PositiveIntegerField(default=0)),
                ("gauges", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Mission",
            fields=[
                ("calls", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("cached_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("cost_usd", models.FloatField(default=0)),
                ("unpriced_calls", models.PositiveIntegerField(default=0)),
                (
                    "id",
                    models.CharField(
                        default=swarms.models.mission.new_mission_id,
                        editable=False,
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("idempotency_key", models.CharField(blank=True, max_length=200)),
                ("mode", models.CharField(default="run", max_length=16)),
                ("goal", models.TextField()),
                ("head_name", models.CharField(max_length=100)),
                ("head_snapshot", models.JSONField()),
                ("field_specs", models.JSONField(default=list)),
                ("options", models.JSONField(default=dict)),
                ("folder", models.CharField(blank=True, max_length=1000)),
                ("bundle", models.CharField(blank=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("succeeded", "Succeeded"),
                            ("partial", "Partial"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=16,
                    ),
                ),
                (
                    "paused_for",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("person", "Person"),
                            ("budget", "Budget"),
                            ("trial", "Trial"),
                            ("provider", "Provider"),
                        ],
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("answer", models.TextField(blank=True)),
                ("last_event", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("finished", models.DateTimeField(null=True)),
                (
                    "budget",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="missions", to="swarms.budget"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="missions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_with",
                    models.ManyToManyField(blank=True, related_name="shared_missions", to=settings.AUTH_USER_MODEL),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="missions",
                        to="agents.workspace",
                    ),
                ),
            ],
            options={
                "ordering": ["-created"],
            },
        ),
        migrations.CreateModel(
            name="ListedTarget",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("target", models.TextField()),
                ("objective", models.TextField(blank=True)),
                ("cells", models.JSONField(default=list)),
                ("size", models.PositiveBigIntegerField(default=0)),
                (
                    "mission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="listed_targets", to="swarms.mission"
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=32)),
                ("key", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("done", "Done"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("for_person", models.BooleanField(default=False)),
                ("afterwards", models.BooleanField(default=False)),
                ("woken", models.BooleanField(default=False)),
                ("token", models.PositiveIntegerField(default=0)),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("due", models.FloatField(default=0)),
                ("escrow_usd", models.FloatField(default=0)),
                ("escrow_tokens", models.FloatField(default=0)),
                (
                    "mission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="swarms.mission"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("kind", models.CharField(max_length=32)),
                ("at", models.FloatField()),
                ("data", models.JSONField(default=dict)),
                (
                    "mission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="swarms.mission",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("calls", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("cached_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("cost_usd", models.FloatField(default=0)),
                ("unpriced_calls", models.PositiveIntegerField(default=0)),
                ("id", models.CharField(max_length=200, primary_key=True, serialize=False)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("parent", "Parent"),
                            ("delegate", "Delegate"),
                            ("coordinator", "Coordinator"),
                            ("micro", "Micro"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("head_snapshot", models.JSONField(null=True)),
                ("prompt", models.TextField(blank=True)),
                ("answer", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                ("step", models.PositiveIntegerField(default=0)),
                ("context_tokens", models.PositiveIntegerField(default=0)),
                ("started", models.FloatField(null=True)),
                ("ended", models.FloatField(null=True)),
                ("queue_seconds", models.FloatField(default=0)),
                ("model_seconds", models.FloatField(default=0)),
                ("tool_seconds", models.FloatField(default=0)),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="runs", to="swarms.job"
                    ),
                ),
                (
                    "mission",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="swarms.mission",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="children", to="swarms.run"
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="swarms.result"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Steer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                (
                    "mission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="steers", to="swarms.mission"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredStep",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("body", models.TextField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="swarms.run",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Swarm",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("calls", models.PositiveIntegerField(default=0)),
                ("input_tokens", models.PositiveBigIntegerField(default=0)),
                ("cached_tokens", models.PositiveBigIntegerField(default=0)),
                ("output_tokens", models.PositiveBigIntegerField(default=0)),
                ("cost_usd", models.FloatField(default=0)),
                ("unpriced_calls", models.PositiveIntegerField(default=0)),
                ("began", models.FloatField(default=0)),
                ("queue_seconds", models.FloatField(default=0)),
                ("work_seconds", models.FloatField(default=0)),
                ("absorbed_tokens", models.BigIntegerField(default=0)),
                ("number", models.PositiveIntegerField()),
                ("origin", models.CharField(max_length=250, unique=True)),
                ("role", models.CharField(default="micro", max_length=16)),
                ("objective", models.TextField(blank=True)),
                ("prefix", models.TextField()),
                ("head_snapshot", models.JSONField()),
                ("field_specs", models.JSONField(default=list)),
                ("options", models.JSONField(default=dict)),
                ("size", models.PositiveIntegerField(default=0)),
                ("quorum", models.PositiveIntegerField(null=True)),
                ("on_trial", models.BooleanField(default=False)),
                ("digest", models.TextField(blank=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished", models.DateTimeField(null=True)),
                (
                    "mission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="swarms", to="swarms.mission"
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="swarms", to="swarms.run"
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddField(
            model_name="result",
            name="swarm",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="results", to="swarms.swarm"
            ),
        ),
        migrations.CreateModel(
            name="LeadRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("claim", models.TextField()),
                ("confidence", models.FloatField()),
                ("verified", models.BooleanField()),
                (
                    "result",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="lead_rows", to="swarms.result"
                    ),
                ),
                (
                    "swarm",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="leads",
                        to="swarms.swarm",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="mission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("idempotency_key", ""), _negated=True),
                fields=("owner", "idempotency_key"),
                name="one_launch_per_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("kind", "key"), name="one_job_per_key"),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("mission", "number"), name="one_event_per_number"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["mission", "role"], name="runs_by_role"),
        ),
        migrations.AddConstraint(
            model_name="storedstep",
            constraint=models.UniqueConstraint(fields=("run", "number"), name="one_step_per_number"),
        ),
        migrations.AddConstraint(
            model_name="swarm",
            constraint=models.UniqueConstraint(fields=("mission", "number"), name="one_swarm_per_number"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["swarm", "status", "shard"], name="results_by_status"),
        ),
        migrations.AddConstraint(
            model_name="result",
            constraint=models.UniqueConstraint(fields=("swarm", "position"), name="one_result_per_position"),
        ),
        migrations.AddIndex(
            model_name="leadrow",
            index=models.Index(fields=["swarm", "confidence"], name="leads_by_confidence"),
        ),
    ]
