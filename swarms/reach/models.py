from django.db import models


class NamedSite(models.Model):
    """A site that a person named. Missions that share a budget (forks, and those started by mail) share these."""

    budget = models.ForeignKey("swarms.Budget", models.CASCADE, related_name="+", db_index=False)
    site = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["budget", "site"], name="one_row_per_site")]

    def __str__(self) -> str:
        return self.site


class Surveyed(models.Model):
    """The sites in this mission's goal and targets are stored."""

    mission = models.OneToOneField("swarms.Mission", models.CASCADE, primary_key=True, related_name="surveyed")

    def __str__(self) -> str:
        return self.mission_id


class FoundPage(models.Model):
    """An address that a search returned."""

    mission = models.ForeignKey("swarms.Mission", models.CASCADE, related_name="+", db_index=False)
    url = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mission", "url"], name="one_row_per_page")]

    def __str__(self) -> str:
        return self.url
