"""Counts a person's unfinished transcripts, for the pages of other features."""

from django import template

from accounts.models import User
from collector.campaigns.models import Campaign
from collector.review.reviewer import Reviewer
from collector.transcripts import access

register = template.Library()


@register.simple_tag
def transcripts_in_hand(campaign: Campaign, user: User) -> int:
    return access.to_edit(Reviewer(campaign, user)).count()
