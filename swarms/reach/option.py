"""The launch choice, and what the preview says about the web."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django import forms

from agents.errors import Refusal
from agents.internet.addresses import Network, may_connect
from agents.internet.models import listed_networks, search_service
from agents.internet.sites import is_address, sites_in, web_url
from swarms.inputs.options import LaunchOption
from swarms.inputs.workload import file_of, target_texts
from swarms.reach.grants import sites_of

if TYPE_CHECKING:
    from swarms.inputs.service import Plan

CHECKED = 1_000  # targets that are looked at while a person waits


class WebAccess(LaunchOption):
    name = "web"
    any_site = forms.BooleanField(
        required=False,
        label="Allow any public site",
        help_text="Let agents read any public site, not only those that you name and the pages that a search returns.",
    )

    @classmethod
    def warnings(cls, plan: "Plan") -> Iterator[str]:
        if "fetch_url" not in plan.head.tools:
            return
        targets = [target for target in plan.found.targets[:CHECKED] if not file_of(target)]
        networks = listed_networks()
        among = f", among the first {CHECKED:,} targets" if len(plan.found.targets) > CHECKED else ""
        addresses = (text for target in targets for text in target_texts(target) if is_address(text))
        if barred := [why for address in addresses if (why := _why_barred(address, networks))]:
            yield f"Addresses that cannot be reached: {len(barred):,}{among}. {barred[0]}"
        if allows_any_site(plan.launch.options) or any(sites_in(plan.launch.goal)):
            return
        siteless = [target.name for target in targets if not any(sites_of(target)) and not is_address(target.name)]
        has_data = plan.files.folder or "silos" in plan.launch.options or plan.head.data_sources
        needs_web = len(siteless) < len(targets) or not has_data
        if siteless and needs_web and not ("web_search" in plan.head.tools and search_service()):
            yield (
                f"Targets that name no site: {len(siteless):,}{among}, such as “{siteless[0][:80]}”. This mission "
                "cannot search, so it cannot look them up. Add their addresses, allow any public site, or use a head "
                "with web_search and set up a search service."
            )


def allows_any_site(options: Mapping[str, Any]) -> bool:
    return bool(options.get(WebAccess.name, {}).get("any_site"))


def _why_barred(address: str, networks: Sequence[Network]) -> str:
    """As far as can be told without looking a name up."""
    try:
        host = web_url(address.split()[0]).raw_host or ""
    except Refusal as refusal:
        return str(refusal)
    with suppress(ValueError):
        if not may_connect("127.0.0.1" if host == "localhost" else host, networks):
            return f"{host} is private. An admin can list it under Private networks."
    return ""
