"""The registry's tools. Neither takes an address: a model reaches only the indexes that staff have set up."""

import asyncio
from collections.abc import Callable
from typing import Annotated, TypeVar

from django.db import connection
from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.registry.install import install
from agents.registry.plan import Plan, plan_install
from agents.tools.tool import Context, Output, Rank, tool
from swarms.approvals.models import Approval
from swarms.packages.catalogue import catalogue, installed_beyond, verdict, verified
from swarms.packages.review import as_text, closing_line

T = TypeVar("T")


class Listing(Struct):
    search: Annotated[str, Meta(description="Only packages that mention this.")] = ""
    verify: Annotated[bool, Meta(description="Instead, re-hash the installed packages and report drift.")] = False


class Onboarding(Struct):
    name: Annotated[str, Meta(description="As list_registry_agents gives it.")]


@tool(Listing, rank=Rank.DELEGATE, timeout=300)
async def list_registry_agents(context: Context, listing: Listing) -> Output:
    """List the packaged agents and teams in the registry, and which are installed. Strangers wrote the descriptions."""
    text = await _in_thread(lambda: verdict(verified()) if listing.verify else _listed(listing.search))
    cut = "\n[There is more. Narrow it with search.]"
    return Output(text if len(text) <= context.output_limit else text[: context.output_limit - len(cut)] + cut)


def _listed(search: str) -> str:
    offers, problems = catalogue()
    offers += installed_beyond(offers)
    if problems and not offers:
        raise Refusal(" ".join(problems))
    found = [text for text in map(str, offers) if search.casefold() in text.casefold()]
    return "\n".join([*problems, *(found or ["No package was found."])])


async def _preview(context: Context, onboarding: Onboarding) -> str:
    return await _in_thread(lambda: as_text(_plan(onboarding.name)))


@tool(
    Onboarding,
    level="mutate",
    rank=Rank.DELEGATE,
    must_ask=lambda context, onboarding: True,
    admin_only=True,
    preview=_preview,
    repeatable=True,
    timeout=600,
)
async def onboard_agent(context: Context, onboarding: Onboarding) -> Output:
    """Install a package from the registry, with those that it requires. An admin reviews it first."""
    return Output(await _in_thread(lambda: _install_approved(onboarding.name, context.origin)))


def _plan(name: str) -> Plan:
    plan = plan_install(name)
    if not plan.candidates:
        raise Refusal(f"{name} is already installed.")
    return plan


def _install_approved(name: str, origin: str) -> str:
    plan, approval = _plan(name), Approval.objects.get(origin=origin, status=Approval.Status.APPROVED)
    if not approval.preview.endswith(closing_line(plan)):
        raise Refusal("The registry changed after the approval, so nothing was installed. Call again for a new review.")
    install(plan, by=approval.decider)
    return f"{plan.outcome} A person can now launch it, or add it to a head's peers."


async def _in_thread(work: Callable[[], T]) -> T:
    """A slow download must not hold one of the engine's few database threads."""

    def run() -> T:
        try:
            return work()
        finally:
            connection.close()

    return await asyncio.to_thread(run)
