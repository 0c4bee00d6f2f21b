"""What a mission may reach. It comes from what people typed and what searches returned, never from a model's words."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from yarl import URL

from agents.internet.sites import site_of, sites_in
from swarms.engine import bulk
from swarms.findings.coverage import file_in_row
from swarms.findings.values import Target
from swarms.forks.models import Fork
from swarms.models import Mission, Result, Steer
from swarms.reach.models import FoundPage, NamedSite, Surveyed

if TYPE_CHECKING:
    from swarms.mail.models import Message


def sites_of(target: Target) -> Iterator[str]:
    name = "" if target.size and not file_in_row(target) else target.name  # a file called acme.com names no site
    return sites_in("\n".join([name, target.objective, *target.cells.values()]))


def survey(mission: Mission) -> dict[str, set[str]]:
    """The sites named at launch, for each mission of the family whose sites are not stored yet.

    It waits for the first fetch, so that a mission which never reads the web pays nothing.
    """
    family = Mission.objects.filter(budget=mission.budget_id)
    by_agents = family.filter(options__has_any_keys=Mission.OFFSHOOT_OPTIONS)
    found = {}
    for each in family.filter(surveyed=None).exclude(pk__in=by_agents):
        typed = not by_agents.filter(goal=each.goal).exists()  # or a fork has copied it from such a mission
        found[each.pk] = sites = set(sites_in(each.goal if typed else ""))
        # A map's swarm has the mission as its origin. Every other swarm's targets are a model's choice.
        for rows in (each.listed_targets.all(), Result.objects.filter(swarm__origin=each.pk)):
            for name, objective, cells, size in rows.values_list("target", "objective", "cells", "size").iterator():
                sites.update(sites_of(Target(name, objective, dict(cells), size)))
    return found


def store_survey(found: dict[str, set[str]], mission: Mission) -> None:
    for mission_id, sites in found.items():
        if Surveyed.objects.get_or_create(mission_id=mission_id)[1]:
            _store_sites(mission, sites)


def store_pages(urls: Iterable[URL], mission: Mission) -> None:
    FoundPage.objects.bulk_create([FoundPage(mission=mission, url=str(url)) for url in urls], ignore_conflicts=True)


def on_steer(instance: Steer, **signal: Any) -> None:
    _store_sites(instance.mission, set(sites_in(instance.text)))


def on_mail(instance: "Message", created: bool, **signal: Any) -> None:
    if created and instance.author and not instance.sender_id:
        _store_sites(instance.mailbox.conversation.missions[0], set(sites_in(instance.text)))


def granted(mission: Mission, urls: Collection[URL]) -> set[URL]:
    named = NamedSite.objects.filter(budget=mission.budget_id, site__in=set(map(site_of, urls)))
    sites = set(named.values_list("site", flat=True))
    pages: set[str] = set()
    if others := [str(url) for url in urls if site_of(url) not in sites]:
        pages.update(
            FoundPage.objects.filter(mission__in=_lineage(mission), url__in=others).values_list("url", flat=True)
        )
    return {url for url in urls if site_of(url) in sites or str(url) in pages}


def _lineage(mission: Mission) -> list[str]:
    """A fork has its source's history, and so the results of its searches."""
    sources = dict(Fork.objects.filter(mission__budget=mission.budget_id).values_list("mission", "source"))
    lineage = [mission.pk]
    while source := sources.get(lineage[-1]):
        lineage.append(source)
    return lineage


def _store_sites(mission: Mission, sites: set[str]) -> None:
    """Call it under the family's lock."""
    if sites:
        new = sites.difference(NamedSite.objects.filter(budget=mission.budget_id).values_list("site", flat=True))
        bulk.insert(NamedSite, ("budget_id", "site"), ((mission.budget_id, site) for site in new))
