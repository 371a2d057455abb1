"""Why a speaker has not qualified yet. Volunteers read it, so no flag or verdict is named."""

import math
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from collector.campaigns.models import Speaker

QUIET_DAYS = 3

# For each state: what the volunteer reads, and what they can send to the speaker.
WORDS = {
    "qualified": ("", ""),
    "unavailable": ("Cannot record for now. The coordinator knows.", ""),
    "in_review": ("Has recorded enough, if the takes waiting for review are accepted.", ""),
    "stopped": ("Can go on if the campaign opens again.", ""),
    "consent": (
        "Must agree to the new consent text before recording more.",
        "the consent text has changed. Please read it, and go on if you agree.",
    ),
    "ran_out": (
        "Ran out of pictures and questions. Can try the skipped ones.",
        "you still need {left}. Please look for new pictures, or try the ones you skipped.",
    ),
    "not_started": (
        "Joined, but has not recorded yet.",
        "thank you for joining. We need {left} from you. You can start here:",
    ),
    "no_speech": (
        "Some takes hold little or no speech.",
        "we could not hear you well. Please hold the phone closer and keep talking.",
    ),
    "not_counted": (
        "Some takes did not count.",
        "some takes did not count. “My recordings” says why. You still need {left}.",
    ),
    "checking": ("Takes still being checked: {pending}.", ""),
    "quiet": ("Has not recorded for {days} days.", "you still need {left}. Go on here:"),
    "some_in_review": (
        "Takes waiting for review: {held}. Can record more meanwhile.",
        "some takes are waiting for review. You can record more meanwhile:",
    ),
    "recording": ("On the way.", "well done so far! You still need {left}. Go on here:"),
}


@dataclass(frozen=True)
class Takes:
    made: int = 0
    pending: int = 0
    held: int = 0
    held_ms: int = 0
    rejected: int = 0
    silent: int = 0
    last_at: datetime | None = None

    @property
    def days_since(self) -> int:
        return (timezone.now() - self.last_at).days if self.last_at else 0


def state_of(person: Speaker, takes: Takes, has_agreed: bool, campaign_is_open: bool) -> str:
    """The first that applies."""
    applies = {
        "qualified": person.qualified_at,
        "unavailable": person.paused_at,
        "in_review": takes.held and takes.held_ms >= _missing_ms(person),
        "stopped": not campaign_is_open,
        "consent": not has_agreed,
        "ran_out": person.ran_out_at,
        "not_started": not takes.made,
        "no_speech": takes.silent * 3 >= takes.made,
        "not_counted": takes.rejected * 3 >= takes.made,
        "checking": takes.pending,
        "quiet": takes.days_since >= QUIET_DAYS,
        "some_in_review": takes.held,
    }
    return next((state for state, found in applies.items() if found), "recording")


def in_words(state: str, person: Speaker, takes: Takes) -> tuple[str, str]:
    minutes = math.ceil(_missing_ms(person) / 60_000)
    left = f"about {minutes} minute{'' if minutes == 1 else 's'} of speech"
    reason, advice = WORDS[state]
    return reason.format(days=takes.days_since, **vars(takes)), advice.format(left=left)


def _missing_ms(person: Speaker) -> int:
    return person.terms.required_s * 1000 - person.credited_ms
