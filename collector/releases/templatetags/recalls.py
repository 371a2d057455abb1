"""Shows a release's recalls: to its coordinators, and to those who were granted access."""

from collections.abc import Collection
from typing import Any

from django import template

from collector.releases import recall_list
from collector.releases.models import Download, Release

SHOWN = 100
register = template.Library()


@register.inclusion_tag("releases/recalls.html")
def recalls(release: Release, to_chase: Collection[Download]) -> dict[str, Any]:
    """List what was recalled and why, and who must be told."""
    recalled = recall_list.of_release(release)
    return {
        "release": release,
        "count": len(recalled),
        "recalled": recalled[:SHOWN],
        "holders": list(zip(to_chase, recall_list.actions_for(to_chase, recalled), strict=True)),
    }


@register.simple_tag
def recall_count(release: Release) -> int:
    return release.withdrawn.values("public_id").distinct().count()
