from django.db import models

from swarms.models import Mission


class Fork(models.Model):
    """Where a mission branched off. Lineage is read from these rows, whichever process made them."""

    mission = models.OneToOneField(Mission, models.CASCADE, related_name="fork")
    source = models.ForeignKey(Mission, models.SET_NULL, null=True, related_name="forks")
    family = models.CharField(max_length=16, db_index=True)  # the id of the first mission, even once that is deleted
    step = models.PositiveIntegerField()  # the source's reply, counted from 1, that this branch makes afresh

    def __str__(self) -> str:
        return f"{self.mission_id} from {self.source_id} at step {self.step}"


def family_id(mission: Mission) -> str:
    return Fork.objects.filter(mission=mission).values_list("family", flat=True).first() or mission.pk


def members(family: str) -> models.QuerySet[Mission]:
    """Oldest first."""
    forks = Fork.objects.filter(family=family).values_list("mission", flat=True)
    return Mission.objects.filter(pk__in=[family, *forks]).order_by("created")
