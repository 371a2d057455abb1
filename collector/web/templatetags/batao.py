from django import template

from collector.recordings.evidence import explain

register = template.Library()
register.filter(explain)


@register.filter
def clock(ms: int | None) -> str:
    minutes, seconds = divmod((ms or 0) // 1000, 60)
    return f"{minutes}:{seconds:02d}"


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def minutes(seconds: float) -> str:
    return f"{round(seconds / 60, 1):g}"
