"""Withdraws the trained models that learnt from audio which has since been recalled.

Such a model still drafts, but can no longer be downloaded. One that is still training is stopped,
and its features are erased. Call these under the campaign's lock, before any rows go.
"""

from collections.abc import Iterable, Sequence

from django.db.models import QuerySet
from django.utils import timezone

from collector.campaigns import audit_log
from collector.jobs import queue
from collector.recognisers.jobs import TIDY_MODEL
from collector.recognisers.models import Example, TrainedModel

State = TrainedModel.State


def recall_recordings(recording_pks: Iterable[int]) -> None:
    _recall(Example.objects.filter(recording__in=recording_pks))


def recall_spans(recording_pk: int, spans: Sequence[Sequence[float]]) -> None:
    """Recall the models that learnt from any of these parts of a recording."""
    examples = Example.objects.filter(recording=recording_pk)
    touched = [
        pk
        for pk, learnt in examples.values_list("pk", "spans")
        if any(start < b and a < end for start, end in spans for a, b in learnt)
    ]
    _recall(examples.filter(pk__in=touched))


def abandon(model: TrainedModel, cause: str) -> None:
    """End a model's training, if it is under way, and queue the erasure of its files."""
    training = TrainedModel.objects.filter(pk=model.pk, state=State.TRAINING)
    if training.update(state=State.FAILED, error=cause):
        model.examples.all().delete()
        queue.enqueue_next(TIDY_MODEL, model.pk)


def _recall(examples: QuerySet[Example]) -> None:
    models = TrainedModel.objects.filter(pk__in=examples.values("model"), recalled_at=None)
    for model in models.select_related("campaign"):
        model.recalled_at = timezone.now()
        model.save(update_fields=["recalled_at"])
        abandon(model, "A recording that it was learning from was recalled. Train again.")
        summary = f"Recalled {model.name}, which learnt from a recalled recording"
        audit_log.record(model.campaign, None, audit_log.Kind.CAMPAIGN, summary)
