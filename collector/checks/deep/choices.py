"""Which deep checks run on a recording: the campaign's choice, within the speaker's consent."""

from collector.campaigns.models import Campaign
from collector.recordings.models import Recording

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
FLAGS = (*DOUBTING, "gender_mismatch")


def chosen(campaign: Campaign) -> set[str]:
    checks = CHECKS.keys() - campaign.checks_off
    return checks if "transcript" in checks else checks - FROM_WORDS


def permitted(recording: Recording) -> set[str]:
    checks, consent = chosen(recording.campaign), recording.consent
    if not (consent and consent.allows_voice_comparison):
        checks -= COMPARING
    if not (consent and consent.allows_gender_check):
        checks -= {"gender_mismatch"}
    return checks
