"""Starts, stops, uses and deletes a campaign's trained models, and logs who did."""

from django.db import transaction
from django.db.models import Max, QuerySet

from accounts.models import User
from collector.campaigns import audit_log, configuration, languages
from collector.campaigns.models import Campaign
from collector.checks import scheduling
from collector.core.refusals import Conflict, Gone, Refusal
from collector.jobs import queue
from collector.jobs.models import Job
from collector.recognisers import catalogue, choosing, recalls
from collector.recognisers.jobs import TIDY_MODEL
from collector.recognisers.models import TrainedModel
from collector.training import speakers
from collector.training.jobs import TRAIN

State = TrainedModel.State
NOTHING_TO_LEARN = (
    "There is nothing to learn from. Training needs accepted recordings under a release licence, "
    "with verified or imported text or of a sentence read aloud, by speakers who are not in dev, "
    "test or a gold set."
)


def under_way(campaign: Campaign) -> TrainedModel | None:
    return campaign.trained_models.filter(state=State.TRAINING).first()


def jobs_of(model: TrainedModel) -> QuerySet[Job]:
    """Select the model's unfinished jobs of training."""
    return Job.objects.filter(kind=TRAIN, subject=model.pk).exclude(state=Job.State.DONE)


def start(
    campaign: Campaign, user: User | None, base: str, *, is_full: bool, language: str = ""
) -> TrainedModel:
    """Add a model for one language, and queue its training. A campaign trains one at a time."""
    language = languages.chosen(campaign, language, "A model learns only one.").code
    if not speakers.learnable(campaign, language).exists():
        raise Refusal("empty", NOTHING_TO_LEARN)
    with transaction.atomic():
        campaign.lock()
        if busy := under_way(campaign):
            raise Conflict("training", f"{busy.name} is still training. Wait for it, or stop it.")
        model = campaign.trained_models.create(
            number=campaign.trained_models.aggregate(last=Max("number", default=0))["last"] + 1,
            language=language,
            base=base,
            is_full=is_full,
        )
        queue.enqueue(TRAIN, model.pk)
        _log(model, user, "Started training")
    return model


@transaction.atomic
def stop(model: TrainedModel, user: User | None) -> None:
    _lock_and_reload(model)
    if model.state != State.TRAINING:
        raise Conflict("ended", f"{model.name} is no longer training.")
    recalls.abandon(model, "A coordinator stopped it.")
    _log(model, user, "Stopped training")


@transaction.atomic
def use(model: TrainedModel, user: User | None) -> None:
    """Make the model its language's recogniser, and draft again all of it that is unedited."""
    _lock_and_reload(model)
    campaign = model.campaign
    if model.state != State.READY:
        raise Conflict("unready", f"{model.name} is not ready.")
    language = languages.find(campaign, model.language)
    catalogue.check(campaign, model.name, language.code)
    if "transcript" not in campaign.deep_checks:
        message = "Drafts are switched off. Switch on transcripts under Settings, Deep checks."
        raise Conflict("no_drafts", message)
    only = language if language.recogniser or campaign.languages.count() > 1 else None
    choosing.store(campaign, user, model.name, only)
    scheduling.request_redrafts(campaign, only)


@transaction.atomic
def delete(model: TrainedModel, user: User | None) -> None:
    """Erase a model that is not in use. Its drafts stay, and its speakers stay in train."""
    _lock_and_reload(model)
    if model.state == State.TRAINING:
        raise Conflict("training", f"{model.name} is still training. Stop it first.")
    if model.name in catalogue.in_use(model.campaign).values():
        raise Conflict("in_use", f"{model.name} is in use. Choose another recogniser first.")
    if model.state != State.DELETED:
        if model.campaign.recogniser == model.name:  # Its language has since chosen its own.
            choosing.store(model.campaign, user, "")
        model.state = State.DELETED
        model.save(update_fields=["state"])
        queue.enqueue_next(TIDY_MODEL, model.pk)
        _log(model, user, "Deleted")


@transaction.atomic
def record_download(model: TrainedModel, user: User | None) -> None:
    """Log a download, or refuse it. The lock lets a recall either stop it or come after it."""
    _lock_and_reload(model)
    require_downloadable(model)
    _log(model, user, "Downloaded")


def require_downloadable(model: TrainedModel) -> None:
    if model.state != State.READY:
        raise Gone("unready", f"{model.name} is not ready.")
    if model.recalled_at:
        raise Gone("recalled", f"{model.name} learnt from audio since recalled. Train it again.")


def _lock_and_reload(model: TrainedModel) -> None:
    campaign = model.campaign
    configuration.lock_and_reload(campaign)
    model.refresh_from_db()
    model.campaign = campaign


def _log(model: TrainedModel, user: User | None, what: str) -> None:
    audit_log.record(model.campaign, user, audit_log.Kind.CAMPAIGN, f"{what} {model.name}")
