"""Tells a page whether the budget has room for a team's next speaker."""

from django import template

from collector.campaigns.capacity import budget_is_exhausted
from collector.campaigns.models import Team

register = template.Library()


@register.filter
def is_out_of_budget(team: Team) -> bool:
    return budget_is_exhausted(team.campaign, team)
