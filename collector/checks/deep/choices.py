"""Which deep checks run on a recording: the campaign's choice, within the speaker's consent."""

from collector.campaigns.models import Campaign
from collector.recordings.models import Origin, Recording

CHECKS = {
    "transcript": "Draft transcripts",
    "off_topic": "Speech that is not about the picture",
    "repetitive": "The same words over and over",
    "wrong_language": "Another language",
    "second_voice": "Turns, and a second voice within a take",
    "voice_changed": "A speaker whose voice changes between takes",
    "same_voice": "One voice on several speakers",
    "gender_mismatch": "Gender, as a note and for statistics",
    "quality": "A quality score",
}
FROM_WORDS = {"off_topic", "repetitive", "wrong_language"}
COMPARING = {"voice_changed", "same_voice"}
# When these cover most of a speaker's speech, their pay waits. Gender is never among them.
DOUBTING = ("off_topic", "repetitive", "wrong_language", "second_voice", "voice_changed")
FLAGS = (*DOUBTING, "gender_mismatch", "captions_misfit")
# Steps that a campaign does not choose by name.
TURNS, ALIGN = "turns", "captions_misfit"


def chosen(campaign: Campaign) -> set[str]:
    checks = CHECKS.keys() - campaign.checks_off
    return checks if "transcript" in checks else checks - FROM_WORDS


def permitted(recording: Recording) -> set[str]:
    checks, consent = chosen(recording.campaign), recording.consent
    if not (consent and consent.allows_voice_comparison):
        checks -= COMPARING
    if not (consent and consent.allows_gender_check):
        checks -= {"gender_mismatch"}
    if "second_voice" in checks:
        checks.add(TURNS)
    return _for_import(recording, checks) if recording.source_id else checks


def origin_of(recording: Recording) -> Origin:
    """An empty one for a take."""
    return (recording.source_id and getattr(recording, "origin", None)) or Origin()


def _for_import(recording: Recording, checks: set[str]) -> set[str]:
    origin = origin_of(recording)
    checks -= COMPARING
    if recording.speaker_id is None:  # Several voices are expected, on any subject.
        checks -= {"second_voice", "off_topic", "repetitive", "gender_mismatch"}
    if origin.words:
        checks |= {TURNS, ALIGN}
    if origin.has_text or origin.words:
        checks -= {"transcript", *FROM_WORDS}
    if origin.has_turns:
        checks -= {TURNS, "second_voice"}
    return checks
