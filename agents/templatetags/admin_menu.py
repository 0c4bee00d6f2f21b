"""The admin's pages as one list, in the order that a new user needs them, each with what it is for."""

from typing import Any

from django import template

register = template.Library()

PURPOSES = {
    "agents.provider": "The servers that answer model calls, with their keys, prices and limits.",
    "agents.headedit": "Agents: each is a prompt, a model, tools and limits.",
    "agents.workspace": "Folders that missions may work in, and who may use each.",
    "internet.searchservice": "SearXNG or Brave Search, for web_search. Until one is added, agents cannot search.",
    "internet.privatenetwork": "Intranet addresses that fetch_url may read. Any other private address is refused.",
    "sources.datasource": "SQLite and PostgreSQL databases that heads may read with sql.",
    "mcp_servers.mcpserver": "Servers of more tools. Add one, then tick its tools on a head's page.",
    "rails.storedrail": "Checklists that a mission can follow, one task at a time.",
    "registry.indexaddress": "Where the registry looks for packaged agents.",
    "auth.user": "Who may sign in. Staff see every mission and workspace.",
    "auth.group": "Permissions in the admin that several users share.",
}


@register.filter
def purpose(label: object) -> str:
    return PURPOSES.get(str(label), "")


@register.filter
def pages(apps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those of Django's list of apps that this person may open."""
    found = {page["model"]._meta.label_lower: page for app in apps for page in app["models"] if page["admin_url"]}
    return [found[label] | {"label": label} for label in PURPOSES | found if label in found]
