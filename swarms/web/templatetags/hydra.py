"""`{% load hydra %}`: how figures, statuses and untrusted text look on every page."""

import time
from datetime import UTC, datetime
from typing import Any

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from swarms.web import slots

register = template.Library()

# Each look is a tone and an icon, so that colour never carries the meaning alone.
LOOKS = {
    ("info", "running"): ("running", "info"),
    ("good", "done"): ("succeeded", "success", "done", "approved", "verified", "installed", "delivered"),
    ("warn", "partial"): ("partial", "incomplete", "warning"),
    ("warn", "paused"): ("paused",),
    ("warn", "waiting"): ("waiting",),
    ("bad", "failed"): ("failed", "error", "denied"),
    ("idle", "cancelled"): ("cancelled", "skipped", "expired", "revoked"),
}
LOOK_OF = {status: look for look, statuses in LOOKS.items() for status in statuses}
PLAIN_LOOK = ("idle", "queued")


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("web/icons.svg")
    return format_html('<svg class="icon {0}" aria-hidden="true"><use href="{1}#{0}"/></svg>', name, sprite)


@register.filter
def tone(status: str) -> str:
    return LOOK_OF.get(status, PLAIN_LOOK)[0]


@register.simple_tag
def badge(status: str, label: str = "") -> SafeString:
    colour, shape = LOOK_OF.get(status, PLAIN_LOOK)
    return format_html('<span class="badge {}">{}{}</span>', colour, icon(shape), label or status.capitalize())


@register.simple_tag
def demo_badge(mission: Any) -> str:
    return mark_safe('<span class="badge warn">Demo, no LLM</span>') if mission.is_demo else ""


@register.filter
def markdown(text: str) -> SafeString:
    from swarms.web.markdown import to_html

    return format_html('<div class="prose">{}</div>', mark_safe(to_html(text)))


@register.filter
def diff(text: str) -> SafeString:
    """A unified diff, with its added and removed lines marked."""
    marks = {"+": "ins", "-": "del"}
    lines = ((marks.get(line[:1], "span"), line or " ") for line in text.removesuffix("\n").split("\n"))
    return format_html('<pre class="diff">{}</pre>', format_html_join("", "<{0}>{1}</{0}>", lines))


@register.filter
def number(value: float) -> str:
    return f"{value:,.0f}"


@register.filter
def money(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    if 0 < usd < 0.0001:
        return "<$0.0001"
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"


@register.filter
def tokens(count: float) -> str:
    if count >= 999_950:
        return f"{count / 1e6:.1f}M"
    return f"{count / 1e3:.1f}k" if count >= 10_000 else number(count)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def ago(moment: datetime | float) -> SafeString:
    """A datetime or a Unix time as "5 min ago", with the exact time on hover."""
    when = moment if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)
    age = time.time() - when.timestamp()
    units = ((86400, "d"), (3600, "h"), (60, "min"))
    text = next((f"{age // size:.0f} {unit} ago" for size, unit in units if age >= size), "just now")
    return format_html('<time datetime="{}" title="{}">{}</time>', when.isoformat(), f"{when:%d %b %Y, %H:%M %Z}", text)


@register.simple_tag(takes_context=True)
def nav_links(context: template.Context) -> list[dict[str, Any]]:
    request = context["request"]
    urls = [(item, reverse(item.url_name)) for item in slots.nav_items(request.user)]
    above = [url for _, url in urls if request.path == url or (url != "/" and request.path.startswith(url))]
    current = max(above, key=len, default=None)
    return [
        {"item": item, "url": url, "current": url == current, "count": item.count and item.count(request.user)}
        for item, url in urls
    ]
