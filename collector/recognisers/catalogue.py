"""Says which recognisers a campaign can name, and runs one on its recordings."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from django.conf import settings
from django.db.models import QuerySet

from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.jobs.background import in_the_background
from collector.recognisers import model_files
from collector.recognisers.models import PREFIX, Example, TrainedModel
from collector.recordings.models import Recording
from qc.audio.samples import Clip
from qc.speech import server, transcription
from qc.speech.languages import primary
from qc.speech.transcript import Transcript
from qc.speech.whisper import recogniser as whisper
from qc.weights import ModelUnavailable


def current(campaign: Campaign) -> str:
    """Return the name of the recogniser that drafts the campaign's recordings."""
    return campaign.recogniser or settings.WHISPER_MODEL or transcription.DEFAULT_MODEL


def is_trained(name: str) -> bool:
    return _number(name) is not None


def is_whisper(name: str) -> bool:
    return not is_trained(name) and transcription.recogniser_of(name) is whisper


def default_whisper() -> str:
    """Return the installation's default recogniser if that is a Whisper, or else Batao's."""
    name = settings.WHISPER_MODEL
    return name if name and is_whisper(name) else transcription.DEFAULT_MODEL


def for_recording(recording: Recording) -> str:
    """Return the campaign's recogniser or, if this recording may not go to it, a local one."""
    names = [current(recording.campaign), settings.WHISPER_MODEL, transcription.DEFAULT_MODEL]
    return next(name for name in names if name and _may_hear(name, recording))


def trained_names(campaign: Campaign) -> list[str]:
    return [model.name for model in _ready(campaign).order_by("-number")]


def check(campaign: Campaign, name: str) -> None:
    """Refuse a recogniser that could never draft this campaign's recordings."""
    if not name.isprintable():
        raise Refusal("invalid", "A recogniser's name cannot hold control characters.")
    try:
        if not is_trained(name):
            transcription.check(name)
        elif primary(_trained(campaign, name).language) != primary(campaign.language):
            raise Refusal("invalid", f"{name} was trained for another language.")
    except ModelUnavailable as why:
        raise Refusal("invalid", str(why)) from why
    if name == server.NAME and not campaign.current_consent().allows_transcription_server:
        message = "The consent does not allow a transcription server. Change the consent first."
        raise Refusal("invalid", message)


def learnt_from(campaign: Campaign, name: str) -> QuerySet[Example, int]:
    """Return the ids of the recordings that a recogniser is known to have learnt from."""
    examples = Example.objects.filter(model__campaign=campaign, model__number=_number(name) or 0)
    return examples.values_list("recording", flat=True)


def locate(campaign: Campaign, name: str) -> str:
    """Return the name by which quality control runs a recogniser. Raises ModelUnavailable."""
    return str(model_files.unpacked(_trained(campaign, name))) if is_trained(name) else name


def transcribe(
    campaign: Campaign,
    name: str,
    recordings: Sequence[Recording],
    clips: Sequence[Clip],
    progress: Callable[[], None],
) -> list[Transcript | None]:
    """Draft each recording from its clip, or give None where its consent bars the recogniser.

    `progress` is called in this thread. Raises ModelUnavailable.
    """
    allowed = [_may_hear(name, recording) for recording in recordings]
    heard = [clip for clip, may in zip(clips, allowed, strict=True) if may]
    model, language = locate(campaign, name), campaign.language
    drafts = iter(
        in_the_background(
            lambda beat: transcription.transcribe(heard, model, language, beat), progress
        )
    )
    return [named(next(drafts), name) if may else None for may in allowed]


def named(draft: Transcript, name: str) -> Transcript:
    """Give a draft its recogniser's name. A model tuned on one language is no judge of others."""
    probability = draft.expected_probability if is_whisper(name) else None
    return replace(draft, model=name, expected_probability=probability)


def _may_hear(name: str, recording: Recording) -> bool:
    """Only a speaker's consent lets audio leave for a server, so an import never does."""
    if name != server.NAME:
        return True
    return bool(recording.consent and recording.consent.allows_transcription_server)


def _number(name: str) -> int | None:
    digits = name.removeprefix(PREFIX)
    return int(digits) if digits != name and digits.isdecimal() and len(digits) < 10 else None


def _ready(campaign: Campaign) -> QuerySet[TrainedModel]:
    return campaign.trained_models.filter(state=TrainedModel.State.READY)


def _trained(campaign: Campaign, name: str) -> TrainedModel:
    model = _ready(campaign).filter(number=_number(name) or 0).first()
    if model and model.name == name:
        return model
    known = ", ".join(trained_names(campaign))
    advice = f"Its trained models are {known}." if known else "Train one under Transcripts."
    raise ModelUnavailable(f"This campaign has no model {name}. {advice}")
