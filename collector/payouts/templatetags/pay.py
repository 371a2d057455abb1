"""Formats sums of money in templates."""

from django import template

from collector.payouts.money import format_amount

register = template.Library()
register.filter("money", format_amount)
