"""Starting a review when the last live member of a family ends."""

import msgspec

from swarms.engine import jobs
from swarms.engine.events import emit
from swarms.forks.models import family_id, members
from swarms.memory.failures import failure_groups
from swarms.memory.models import Review
from swarms.models import Mission


def review_if_last(mission: Mission) -> None:
    """It runs under the lock that the family shares, so two branches that end at once get one review."""
    if mission.is_demo or (mission.mode == "map" and not jobs.root_job(mission.pk).filter(kind="run").exists()):
        return  # a map promises no call beside its swarm's
    family = family_id(mission)
    branches = list(members(family))
    if any(branch.is_live for branch in branches) or not (groups := failure_groups(branches)):
        return
    # A follow-up, retry or late fork ends the family again. Only a new kind of failure is worth another call.
    found = {"branches": len(branches), "groups": msgspec.to_builtins(groups)}
    latest = Review.objects.filter(family=family).last()
    if latest and {group.kind for group in groups} <= {group["kind"] for group in latest.groups}:
        Review.objects.filter(pk=latest.pk).update(**found)
    else:
        review = Review.objects.create(family=family, mission=mission, **found)
        jobs.enqueue(mission.pk, "review", f"review-{review.pk}", afterwards=True)
    emit(mission.pk, "review")
