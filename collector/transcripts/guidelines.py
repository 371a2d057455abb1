"""What transcribers are asked to do."""

from collector.campaigns.models import Campaign
from collector.transcripts.models import Guidelines

DEFAULT_TEXT = """\
Write exactly what you hear, in the order that you hear it.
Keep fillers (um, uh), repeated words and restarts. End a cut-off word with a hyphen (wo- woman).
Do not mend grammar, and do not translate. Write numbers as they are spoken.
Start a new segment whenever the speaker changes.
Use a tag for what is not a word, and [unclear] where you would have to guess.
Mark names, phone numbers and addresses of private people as personal information."""
DEFAULT_TAGS = ["noise", "unclear", "laugh", "cough", "music", "foreign"]


def current(campaign: Campaign) -> Guidelines:
    written = campaign.guidelines.order_by("pk").last()
    return written or Guidelines(campaign=campaign, text=DEFAULT_TEXT, tags=DEFAULT_TAGS)
