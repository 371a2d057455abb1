"""Formats sums of money, and names kinds of payee, in templates."""

from django import template

from collector.payouts.money import format_amount
from collector.payouts.payees import kind_of

register = template.Library()
register.filter("money", format_amount)
register.filter("kind_of", kind_of)
