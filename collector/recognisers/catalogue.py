"""Says which recognisers a campaign can name, and runs one on its recordings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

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

LONGEST_NAME = 200


def in_use(campaign: Campaign) -> dict[str, str]:
    """Return the name of the recogniser that drafts each language, by the language's code."""
    own = campaign.languages.values_list("code", "recogniser")
    return {code: name or _shared(campaign, code) for code, name in own}


def current(campaign: Campaign, language: str) -> str:
    """Return the name of the recogniser that drafts the campaign's recordings in a language."""
    return in_use(campaign).get(language) or _shared(campaign, language)


def is_trained(name: str) -> bool:
    return _number(name) is not None


def is_whisper(name: str) -> bool:
    return not is_trained(name) and transcription.recogniser_of(name) is whisper


def default_whisper() -> str:
    """Return the installation's default recogniser if that is a Whisper, or else Batao's."""
    name = settings.WHISPER_MODEL
    return name if name and is_whisper(name) else transcription.DEFAULT_MODEL


def for_recording(recording: Recording) -> str:
    """Return its language's recogniser or, if this recording may not go to it, a local one."""
    chosen = current(recording.campaign, recording.language)
    names = [chosen, settings.WHISPER_MODEL, transcription.DEFAULT_MODEL]
    return next(name for name in names if name and _may_hear(name, recording))


def trained_names(campaign: Campaign, language: str = "") -> list[str]:
    """Return the campaign's trained models, or those for one language, newest first."""
    ready = _ready(campaign).order_by("-number")
    return [model.name for model in ready if not language or _writes(model, language)]


def check(campaign: Campaign, name: str, language: str = "") -> None:
    """Refuse a recogniser that could never draft this language, or with none, all of them."""
    check_exists(name)
    check_fits(campaign, name, language)


def check_exists(name: str) -> None:
    """Refuse a name that is no recogniser's. It may ask a hub, so do not hold the lock."""
    if len(name) > LONGEST_NAME:
        raise Refusal("invalid", f"A recogniser's name has at most {LONGEST_NAME} characters.")
    if not name.isprintable():
        raise Refusal("invalid", "A recogniser's name cannot hold control characters.")
    try:
        if not is_trained(name):
            transcription.check(name)
    except ModelUnavailable as why:
        raise Refusal("invalid", str(why)) from why


def check_fits(campaign: Campaign, name: str, language: str = "") -> None:
    """Refuse a model that was trained for another language, or a server without consent."""
    try:
        if is_trained(name):
            _require_language(_trained(campaign, name), language)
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
    model, places = locate(campaign, name), defaultdict(list)
    for place, recording in enumerate(recordings):
        if _may_hear(name, recording):
            places[recording.language].append(place)
    drafts: list[Transcript | None] = [None] * len(recordings)
    # With nothing to hear, the model is still fetched.
    for language, own in places.items() or [(campaign.first_language.code, [])]:
        run = partial(transcription.transcribe, [clips[place] for place in own], model, language)
        for place, draft in zip(own, in_the_background(run, progress), strict=True):
            drafts[place] = named(draft, name)
    return drafts


def named(draft: Transcript, name: str) -> Transcript:
    """Give a draft its recogniser's name. A model tuned on one language is no judge of others."""
    probability = draft.expected_probability if is_whisper(name) else None
    return replace(draft, model=name, expected_probability=probability)


def _shared(campaign: Campaign, language: str) -> str:
    """Return the recogniser of a language that has none of its own.

    A model that was trained before the campaign gained this language cannot write it.
    """
    name = campaign.recogniser
    if is_trained(name):
        model = campaign.trained_models.filter(number=_number(name) or 0).first()
        name = "" if model and not _writes(model, language) else name
    return name or settings.WHISPER_MODEL or transcription.DEFAULT_MODEL


def _writes(model: TrainedModel, language: str) -> bool:
    return primary(model.language) == primary(language)


def _require_language(model: TrainedModel, code: str) -> None:
    for language in model.campaign.languages.all():
        if code in ("", language.code) and not _writes(model, language.code):
            message = f"{model.name} was trained for another language, and cannot write {language}."
            raise Refusal("invalid", message)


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
