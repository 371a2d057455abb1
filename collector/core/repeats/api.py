"""Makes a POST that creates something safe to send again."""

import json
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from collector.core.refusals import Conflict
from collector.core.repeats.models import Submission
from collector.core.repeats.outcomes import keyed

HEADER = "Idempotency-Key"
WITH_KEY, WITHOUT_KEY = timedelta(days=1), timedelta(minutes=1)
KEY_PARAMETER = OpenApiParameter(
    HEADER,
    location=OpenApiParameter.HEADER,
    description="Your name for this request. Sent again within a day, it answers 200 with what it "
    "made. With no key, so does the same body within a minute.",
)
Row = TypeVar("Row", bound=Model)


@transaction.atomic
def create_once(
    request: Request, asked: Any, create: Callable[[], Sequence[Row]], standing: QuerySet[Row]
) -> tuple[Sequence[Row], int]:
    """Return the rows that `create` makes and 201, or those that it made before and 200.

    `asked` is the request's data. If none of the earlier rows is in `standing`, it creates anew.
    """
    body = keyed("body", json.dumps(asked, sort_keys=True, default=str)).hex()
    named, now = request.headers.get(HEADER), timezone.now()
    key = keyed("request", json.dumps([request.user.pk, request.path, named or body])).hex()
    Submission.objects.filter(expires_at__lte=now).delete()
    # A second request waits here, on the row or on its key, until the first has committed.
    sent, _ = Submission.objects.select_for_update().get_or_create(
        key=key, defaults={"expires_at": now + (WITH_KEY if named else WITHOUT_KEY)}
    )
    if sent.outcome:
        earlier_body, pks = json.loads(bytes(sent.outcome))
        if earlier_body != body:
            raise Conflict("key_reused", f"This {HEADER} was sent with another body.")
        if earlier := list(standing.filter(pk__in=pks).order_by("pk")):
            return earlier, 200
    rows = create()
    sent.outcome = json.dumps([body, [row.pk for row in rows]]).encode()
    sent.expires_at = now + (WITH_KEY if named else WITHOUT_KEY)
    sent.save()
    return rows, 201
