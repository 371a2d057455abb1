"""Holds back pay that is owed but not yet safe to send, each time for a stated reason."""

from collector.payouts.holds.finders import displaced_details, in_short_teams, sharers
from collector.payouts.holds.overruling import allow, waive_deep_checks
from collector.payouts.holds.reasons import (
    CHANGED,
    DEEP,
    DISPLACED,
    FAILED,
    MISSING,
    REASONS,
    SHARED,
    SPEECH,
    UNCHECKED,
    UNHEARD,
    VOICE,
    Reason,
)
from collector.payouts.holds.waiting import Waiting

__all__ = [
    "CHANGED",
    "DEEP",
    "DISPLACED",
    "FAILED",
    "MISSING",
    "REASONS",
    "SHARED",
    "SPEECH",
    "UNCHECKED",
    "UNHEARD",
    "VOICE",
    "Reason",
    "Waiting",
    "allow",
    "displaced_details",
    "in_short_teams",
    "sharers",
    "waive_deep_checks",
]
