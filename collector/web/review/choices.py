"""What every review page offers."""

from typing import Any

from collector.checks.review.reviewer import Reviewer
from collector.recordings.decisions import REASONS, TAGS
from collector.recordings.evidence import FLAGS
from collector.recordings.models import Recording


def context_for(reviewer: Reviewer) -> dict[str, Any]:
    return {
        "campaign": reviewer.campaign,
        "coordinates": reviewer.coordinates,
        "reasons": REASONS,
        "tags": TAGS,
        "flags": FLAGS,
        "statuses": Recording.Status.values,
    }
