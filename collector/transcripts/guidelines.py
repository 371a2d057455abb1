"""Keeps a campaign's guidelines and tags for transcribers."""

import re

from django.db import transaction

from accounts.models import User
from collector.campaigns import audit_log
from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.transcripts.documents import PERSONAL
from collector.transcripts.models import Guidelines
from qc.files.text import one_line

MAX_TAGS, MAX_TAG = 30, 30
DEFAULT_TEXT = """\
Write exactly what you hear, in the order that you hear it.
Keep fillers (um, uh), repeated words and restarts. End a cut-off word with a hyphen (wo- woman).
Do not mend grammar, and do not translate. Write numbers as they are spoken.
Start a new segment whenever the speaker changes.
Use a tag for what is not a word, and [unclear] where you would have to guess.
Mark names, phone numbers and addresses of private people as personal information."""
DEFAULT_TAGS = ["noise", "unclear", "laugh", "cough", "music", "foreign"]


def current(campaign: Campaign) -> Guidelines:
    """Return the latest guidelines, or the default ones, unsaved."""
    written = campaign.guidelines.order_by("pk").last()
    return written or Guidelines(campaign=campaign, text=DEFAULT_TEXT, tags=DEFAULT_TAGS)


@transaction.atomic
def save(
    campaign: Campaign, author: User, text: str, tags: str, standard_spelling: bool = False
) -> Guidelines:
    """Save new guidelines. `tags` is as typed, with commas or brackets between them."""
    typed = (one_line(tag).replace(" ", "_") for tag in re.split(r"[,،;\[\]\n]", tags))
    names = list(dict.fromkeys(filter(None, typed)))
    if len(names) > MAX_TAGS or any(len(name) > MAX_TAG for name in names):
        message = f"Use at most {MAX_TAGS} tags of {MAX_TAG} characters, with commas between them."
        raise Refusal("invalid", message)
    if any(f"[{name.lower()}]" == PERSONAL for name in names):
        message = f"{PERSONAL} cannot be a tag: it would silence nothing. The editor marks those."
        raise Refusal("invalid", message)
    audit_log.record(
        campaign, author, audit_log.Kind.RULES, "Changed the guidelines for transcripts."
    )
    return campaign.guidelines.create(
        author=author,
        text=text.replace("\r\n", "\n"),
        tags=names,
        standard_spelling=standard_spelling,
    )
