from collections.abc import Sequence

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from swarms.findings.text import as_text
from swarms.findings.values import Field, Finding
from swarms.tables.wording import best_evidence, check_of, share_read, support_of

register = template.Library()


@register.simple_tag(takes_context=True)
def part(context: template.Context, name: str, kinds: str, every: int = 1000) -> SafeString:
    """The attributes of an element that holds a part of the page, and fetches it anew after those kinds of event."""
    url = reverse("web:part", args=[context["mission"].pk, name]) + context["view"].query
    attributes = 'id="{}" class="part" hx-get="{}" hx-trigger="refresh" data-refresh="{}" data-every="{}"'
    return format_html(attributes, name, url, kinds, every)


@register.simple_tag
def facts_of(finding: Finding, fields: Sequence[Field]) -> list[tuple[str, str, str]]:
    """The name, text and check of each field and lead."""
    values = [(field.name, as_text(finding.fields.get(field.name)), check_of(finding, field.name)) for field in fields]
    leads = [(f"Lead, {lead.confidence:.0%}", lead.claim, support_of(best_evidence(lead))) for lead in finding.leads]
    read = [] if finding.coverage is None else [("Read", f"{share_read(finding.coverage)} of the target", "")]
    return [*values, *leads, *read]
