"""Finds the recordings that a person has found to be personal or objectionable."""

from django.db.models import Q, QuerySet

from collector.recordings import decisions
from collector.recordings.decisions import RECALLING


def recordings() -> QuerySet:
    """Return their ids. No release may hold one.

    A second opinion is enough, until the recording is decided again.
    """
    objected = Q(reason__in=RECALLING) | Q(second_opinion__reason__in=RECALLING)
    return decisions.standing().filter(objected).values_list("recording", flat=True)
