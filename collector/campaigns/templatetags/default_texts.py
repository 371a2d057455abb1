"""Lets a speaker's page show a campaign's text in their language."""

from django import template

from collector.campaigns.default_texts import translated

register = template.Library()
register.filter(translated)
