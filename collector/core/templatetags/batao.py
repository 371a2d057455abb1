"""Formats durations, shares and names in templates, and lists the pages' languages."""

from django import template

from collector.core.translations import catalogues

register = template.Library()
register.simple_tag(catalogues.offered, name="interface_languages")


@register.filter
def length_of_audio(ms: int) -> str:
    """Format milliseconds as "1.5 h" or "12.0 min"."""
    return f"{ms / 3_600_000:,.1f} h" if ms >= 3_600_000 else f"{ms / 60_000:.1f} min"


@register.filter
def clock(ms: int | None) -> str:
    """Format milliseconds as "3:07"."""
    minutes, seconds = divmod((ms or 0) // 1000, 60)
    return f"{minutes}:{seconds:02d}"


@register.filter
def minutes(seconds: float) -> str:
    return f"{round(seconds / 60, 1):g}"


@register.filter
def words(name: str) -> str:
    """Turn a name such as wrong_language into words."""
    return name.replace("_", " ")


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
