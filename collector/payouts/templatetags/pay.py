"""Formats sums of money in templates."""

from django import template

from collector.payouts.money import shown

register = template.Library()
register.filter("money", shown)
