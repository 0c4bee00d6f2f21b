from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag(takes_context=True)
def part(context: template.Context, name: str, kinds: str, every: int = 1000) -> SafeString:
    """The attributes of an element that holds a part of the page, and fetches it anew after those kinds of event."""
    url = reverse("web:part", args=[context["mission"].pk, name]) + context["view"].query
    attributes = 'id="{}" class="part" hx-get="{}" hx-trigger="refresh" data-refresh="{}" data-every="{}"'
    return format_html(attributes, name, url, kinds, every)


@register.filter
def listed(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
