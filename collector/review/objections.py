"""Finds the recordings that a person has found to be personal or objectionable."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from collector.recordings import decisions
from collector.recordings.decisions import RECALLING
from collector.recordings.models import Decision


def recordings() -> QuerySet:
    """Return their ids. No release may hold one.

    A second opinion is enough until the recording is decided again, even if the decision that it
    was given on is undone.
    """
    rejected = Q(reason__in=RECALLING, undoes=None, undone_by=None)
    objected = Decision.objects.filter(rejected | Q(second_opinion__reason__in=RECALLING))
    return objected.filter(~decisions.decided_again()).values_list("recording", flat=True)


def exists_for(field: str) -> Exists:
    """Match the rows whose recording, named by this field, is objected to."""
    return Exists(recordings().filter(recording=OuterRef(field)))
