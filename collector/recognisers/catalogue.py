"""Says which recognisers a campaign can name, and runs one on its recordings."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from django.conf import settings
from django.db.models import QuerySet

from collector.campaigns.models import Campaign
from collector.core.refusals import Refusal
from collector.recognisers.models import PREFIX, Example, TrainedModel
from collector.recordings.models import Recording
from qc.audio.samples import Clip
from qc.speech import transcription
from qc.speech.transcript import Transcript
from qc.weights import ModelUnavailable


def current(campaign: Campaign) -> str:
    """Return the name of the recogniser that drafts the campaign's recordings."""
    return campaign.recogniser or settings.WHISPER_MODEL or transcription.DEFAULT_MODEL


def trained_names(campaign: Campaign) -> list[str]:
    ready = campaign.trained_models.filter(state=TrainedModel.State.READY)
    return [model.name for model in ready.order_by("-number")]


def check(campaign: Campaign, name: str) -> None:
    """Refuse a recogniser that could never draft this campaign's recordings."""
    try:
        if name not in trained_names(campaign):
            transcription.check(name)
    except ModelUnavailable as why:
        raise Refusal("invalid", str(why)) from why


def learnt_from(campaign: Campaign, name: str) -> QuerySet[Example, int]:
    """Return the ids of the recordings that a recogniser, named or in a folder, learnt from."""
    number = name.removeprefix(PREFIX)
    examples = Example.objects.filter(model__campaign=campaign)
    examples = examples.filter(model__number=number) if number.isdecimal() else examples.none()
    return examples.values_list("recording", flat=True)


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
    from collector.jobs.background import in_the_background

    language = campaign.language
    drafts = in_the_background(
        lambda beat: transcription.transcribe(clips, name, language, beat), progress
    )
    return [replace(draft, model=name) for draft in drafts]
