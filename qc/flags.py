"""The one table of flags. Every label and message about a flag derives from it.

A flag goes out in a release only once `collector/corpus/allowlist.py` names it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any


def gettext_noop(text: str) -> str:
    """Mark a text for translation, as Django's function of this name does."""
    return text


class Stage(Enum):
    """The step that raises a flag, and so the only one that replaces it."""

    UPLOAD = auto()
    DECODING = auto()
    RULES = auto()  # From stored measurements, so new thresholds can be applied without audio.
    FINGERPRINT = auto()
    DEEP = auto()
    VOICE_MATCHING = auto()  # About a pair of speakers, and never stored on a recording.


@dataclass(frozen=True)
class FlagKind:
    name: str
    stage: Stage

    # For a reviewer. Sentences are filled in from the flag's evidence.
    explanation: str = ""
    causes: Mapping[str, str] = field(
        default_factory=dict
    )  # By the evidence's `reason` or `where`.
    reject_reason: str = ""  # The reason that the review queue suggests.
    always_reviewed: bool = False  # Where it only notes, the take joins the spot checks.

    # For the speaker. Of a take's flags, the advice with the lowest rank is shown.
    advice: str = ""
    advice_rank: int = 100
    # A model's guess about who someone is would only hurt the honest, and coach the others.
    hidden_from_speaker: bool = False
    means_no_speech: bool = False  # If it holds, a volunteer is told that they cannot be heard.

    # For a deep check.
    setting: str = ""  # The label of the campaign's switch. Without one, the check never runs.
    needs_transcript: bool = False
    compares_voices: bool = False  # It runs only where the consent allows that.
    needs_known_speaker: bool = False  # It is skipped for media, which has many voices and topics.
    needs_own_words: bool = False  # It is skipped for a sentence that is read aloud.
    pay_hold_label: str = ""  # If set, pay waits once such flags cover most of a speaker's speech.
    needs_review: bool = False  # A release leaves the take out until a person has decided it.


TABLE = (
    FlagKind(
        "unreadable",
        Stage.DECODING,
        "{reason}",
        advice=gettext_noop("No sound could be read from this recording. Please record it again."),
        advice_rank=10,
        means_no_speech=True,
    ),
    FlagKind(
        "too_long",
        Stage.DECODING,
        "{reason}",
        advice=gettext_noop("This recording was too long. Please record a shorter one."),
        advice_rank=20,
    ),
    FlagKind(
        "too_short",
        Stage.RULES,
        "{voiced_s:.1f} s of speech; at least {limit:g} s is needed.",
        reject_reason="no_speech",
        advice=gettext_noop(
            "We heard almost no speech. Hold the phone closer, speak up and say a few sentences."
        ),
        advice_rank=40,
        means_no_speech=True,
    ),
    FlagKind(
        "mostly_silent",
        Stage.RULES,
        "{silence_ratio:.0%} silence; flagged from {limit:.0%}. Only the speech can earn credit.",
        reject_reason="no_speech",
        advice=gettext_noop("This was mostly silence. Only speech counts, so try to keep talking."),
        advice_rank=60,
        means_no_speech=True,
        always_reviewed=True,
    ),
    FlagKind(
        "duplicate",
        Stage.FINGERPRINT,
        "{seconds:.0f} s from {start_s:.0f} s on match an earlier recording.",
        causes={
            "rhythm": (
                "{seconds:.0f} s from {start_s:.0f} s on have the rhythm of an earlier recording. "
                "Its speed, pitch or sound may have been changed."
            ),
            "erased": "It matches a take that earned pay and was then erased.",
        },
        reject_reason="duplicate",
        advice=gettext_noop(
            "This sounds like a recording that was sent before. A person will listen."
        ),
        advice_rank=50,
    ),
    FlagKind(  # Two people who read one sentence can well have one rhythm.
        "same_rhythm",
        Stage.FINGERPRINT,
        explanation="{seconds:.0f} s have the rhythm of an earlier reading, as is usual.",
        causes={
            "erased": "It has the rhythm of a take that earned pay and was then erased.",
        },
        hidden_from_speaker=True,
    ),
    FlagKind(
        "clipped",
        Stage.RULES,
        "{clipped_ratio:.1%} of the speech is clipped.",
        advice=gettext_noop("A little too loud. Hold the phone further away."),
        advice_rank=70,
    ),
    FlagKind(
        "too_quiet",
        Stage.RULES,
        "Speech is at {speech_db:.0f} dBFS; noted under {limit:g}.",
        advice=gettext_noop("A little quiet. Hold the phone closer."),
        advice_rank=80,
    ),
    FlagKind(
        "noisy",
        Stage.RULES,
        "Speech is {snr_db:.0f} dB above the noise; noted under {limit:g}.",
        advice=gettext_noop("There was a lot of noise. A quieter place would help."),
        advice_rank=90,
    ),
    FlagKind(
        "whispered",
        Stage.RULES,
        "{pitched_ratio:.0%} of the speech has a pitch, as in a whisper; noted under {limit:.0%}.",
        advice=gettext_noop("Please speak up, in your normal voice. A whisper may not all count."),
        advice_rank=55,
    ),
    FlagKind(
        "background_speech",
        Stage.RULES,
        "{background_s:.1f} s seem to be other speech, well behind the speaker, and earn nothing.",
        advice=gettext_noop(
            "We heard voices behind yours, and they do not count. A quieter place would help."
        ),
        advice_rank=57,
    ),
    FlagKind(
        "late",
        Stage.UPLOAD,
        "It arrived while the campaign was {campaign}.",
        reject_reason="late",
        advice=gettext_noop(
            "This arrived after recording had stopped. A person will decide on it."
        ),
        advice_rank=30,
    ),
    FlagKind(
        "off_topic",
        Stage.DEEP,
        "It does not seem to be about the picture or question.",
        causes={
            "no_words": "No words could be made out, as with singing or music.",
            "no_shared_words": (
                "No keyword is in the captions, or among the words that others use most."
            ),
            "low_score": "Its meaning is far from the captions: {score:.2f}, under {limit:.2f}.",
            "mostly_elsewhere": "{share:.0%} of it seems to be about something else.",
            "no_answer": "It does not seem to answer the question: {score:.2f}, under {limit:.2f}.",
        },
        setting="Speech that is not about the picture or question",
        needs_own_words=True,
        needs_transcript=True,
        needs_known_speaker=True,
        pay_hold_label="Off topic",
    ),
    FlagKind(
        "repetitive",
        Stage.DEEP,
        "{share:.0%} of it repeats, such as “{phrase}”.",
        causes={
            "earlier": "{share:.0%} of it repeats an earlier take of theirs, such as “{phrase}”.",
            "within": "“{phrase}” is said {times} times.",
        },
        setting="The same words over and over",
        needs_own_words=True,
        needs_transcript=True,
        needs_known_speaker=True,
        pay_hold_label="Repetitive",
    ),
    FlagKind(
        "same_words",
        Stage.DEEP,
        "{share:.0%} of it was said by another speaker before, such as “{phrase}”.",
        causes={
            "captions": "{share:.0%} of it is the picture's captions word for word: “{phrase}”.",
        },
        hidden_from_speaker=True,
        setting="The same words from different speakers",
        needs_own_words=True,
        needs_transcript=True,
        needs_known_speaker=True,
    ),
    FlagKind(
        "misread",
        Stage.DEEP,
        "The draft has {share:.0%} in common with the sentence to read; noted under {limit:.0%}.",
        reject_reason="misread",
        setting="Other words than the sentence to read",
        needs_transcript=True,
        pay_hold_label="Not the sentence",
        needs_review=True,
    ),
    FlagKind(
        "wrong_language",
        Stage.DEEP,
        "It sounds like “{detected}”, and {probability:.0%} likely “{expected}”.",
        setting="Another language",
        needs_transcript=True,
        pay_hold_label="Another language",
        needs_review=True,
    ),
    FlagKind(
        "second_voice",
        Stage.DEEP,
        "Another voice for {seconds:.0f} s; hear {start_s:.0f} to {end_s:.0f} s.",
        setting="Turns, and a second voice within a take",
        needs_known_speaker=True,
        pay_hold_label="A second voice",
        needs_review=True,
    ),
    FlagKind(
        "voice_changed",
        Stage.DEEP,
        "Unlike their other takes: {similarity:.2f}, under {limit:.2f}.",
        hidden_from_speaker=True,
        setting="A speaker whose voice changes between takes",
        compares_voices=True,
        pay_hold_label="Another voice",
    ),
    FlagKind(
        "same_voice",
        Stage.VOICE_MATCHING,
        setting="One voice on several speakers",
        compares_voices=True,
    ),
    FlagKind(  # Gender never touches credit or pay, so this has no pay_hold_label.
        "gender_mismatch",
        Stage.DEEP,
        "They said {said}; the voice sounds {heard}. This never affects credit.",
        hidden_from_speaker=True,
        setting="Gender, as a note and for statistics",
        needs_known_speaker=True,
    ),
    FlagKind("captions_misfit", Stage.DEEP, "{why}"),
)
BY_NAME = {kind.name: kind for kind in TABLE}


def raised_by(*stages: Stage) -> list[str]:
    """Return the names of the flags that these stages raise."""
    return [kind.name for kind in TABLE if kind.stage in stages]


ON_RECORDINGS = [kind.name for kind in TABLE if kind.stage is not Stage.VOICE_MATCHING]
REJECT_REASONS = {kind.name: kind.reject_reason for kind in TABLE if kind.reject_reason}
ADVICE = {
    kind.name: kind.advice for kind in sorted(TABLE, key=lambda it: it.advice_rank) if kind.advice
}
ALWAYS_REVIEWED = [kind.name for kind in TABLE if kind.always_reviewed]
HIDDEN_FROM_SPEAKER = {kind.name for kind in TABLE if kind.hidden_from_speaker}
NO_SPEECH = [kind.name for kind in TABLE if kind.means_no_speech]
NEED_TRANSCRIPT = {kind.name for kind in TABLE if kind.needs_transcript}
COMPARE_VOICES = {kind.name for kind in TABLE if kind.compares_voices}
NEED_KNOWN_SPEAKER = {kind.name for kind in TABLE if kind.needs_known_speaker}
NEED_OWN_WORDS = {kind.name for kind in TABLE if kind.needs_own_words}
HOLD_PAY = {kind.name: kind.pay_hold_label for kind in TABLE if kind.pay_hold_label}
NEED_REVIEW = [kind.name for kind in TABLE if kind.needs_review]
# The switches of the deep lane, with their labels. Two of them raise no flag.
DEEP_CHECKS = {
    "transcript": "Draft transcripts",
    **{kind.name: kind.setting for kind in TABLE if kind.setting},
    "quality": "A quality score",
}


def explain(name: str, evidence: Mapping[str, Any]) -> str:
    """Put a flag's evidence into a sentence for a reviewer."""
    try:
        kind, cause = BY_NAME[name], evidence.get("reason") or evidence.get("where", "")
        return kind.causes.get(cause, kind.explanation).format(**evidence)
    except (KeyError, TypeError):  # Made by another version. Its figures still help.
        return ", ".join(f"{key}: {value}" for key, value in evidence.items())
