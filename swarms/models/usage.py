from django.db import models


class Metered(models.Model):
    """What the model calls of a run, swarm or mission came to."""

    calls = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    cached_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost_usd = models.FloatField(default=0)
    unpriced_calls = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def usage(self) -> dict[str, float | None]:
        """The totals, with no cost where some of it is unknown."""
        return {
            "calls": self.calls,
            "input_tokens": self.input_tokens,
            "cached_tokens": self.cached_tokens,
            "output_tokens": self.output_tokens,
            "cost_usd": None if self.unpriced_calls else round(self.cost_usd, 6),
        }


class Effort(models.Model):
    """Running totals over a swarm's micro-agents, so that no page has to add up their rows."""

    began = models.FloatField(default=0)  # Unix time at which the first one started
    queue_seconds = models.FloatField(default=0)
    work_seconds = models.FloatField(default=0)  # in the model and in tools
    absorbed_tokens = models.BigIntegerField(default=0)  # the sum of their contexts, none of which reaches the parent

    class Meta:
        abstract = True
