"""Makes a form that is sent twice act once. The repeat gets the first one's response.

Only a form that did something is remembered. One that was refused is simply handled again.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import Error, IntegrityError, connection, transaction
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone

from collector.core.middleware import View
from collector.core.refusals import Outage
from collector.core.repeats.models import Submission
from collector.core.repeats.outcomes import SentForm
from collector.core.views import was_refused

# After a redirect, the old page stays on the screen for as long as a slow network takes. After a
# download or a script's request it stays for good, and its button may soon be pressed on purpose.
# And a page must not be shown again once whoever saw it could have signed out.
REDIRECT_S, OTHER_S = 60, 2
# After this, the process that was handling a form is taken to have died.
LONGEST_HANDLING_S = 600
PATIENCE_S, HASTE_S, POLL_S = 30, 1, 0.05
# A waiting repeat holds a thread, and uploads need the others.
_patient = threading.Semaphore(2)


def act_once(get_response: View) -> View:
    """It stands outside the middleware that sets cookies, so that a repeat gets those too."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not _is_form(request):
            return get_response(request)
        form = SentForm(request)
        if (sealed := _claim_or_wait(form)) is not None:
            return form.unseal(sealed) or get_response(request)
        writes = _Writes()
        with connection.execute_wrapper(writes):
            response = get_response(request)
        acted = writes.seen and response.status_code < 400 and not was_refused(request)
        with suppress(Error):  # The form has been handled, and its sender must hear how.
            if acted and isinstance(response, HttpResponse):
                _remember(form, response, _seconds_to_remember(request, response))
            else:  # A streamed file cannot be kept either.
                Submission.objects.filter(key=form.key).delete()
        return response

    return middleware


class _Writes:
    """Notes whether any statement wrote to the database."""

    seen = False

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        self.seen |= sql.startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *rest)


def _is_form(request: HttpRequest) -> bool:
    """The API is left out: it reads its own bodies, and its clients name what they send."""
    from_a_page = request.method == "POST" and not request.path_info.startswith("/api/")
    return from_a_page and "csrfmiddlewaretoken" in request.POST


def _claim_or_wait(form: SentForm) -> bytes | None:
    """Return the sealed outcome of an earlier sending, or None if this one is to be handled."""
    current = Submission.objects.filter(key=form.key).values_list("outcome", flat=True)
    with _patience() as seconds:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            match list(current.filter(expires_at__gt=timezone.now())):
                case [None]:
                    time.sleep(POLL_S)
                case [outcome] if outcome:
                    return bytes(outcome)
                case _ if _claim(form):
                    return None
    raise Outage("busy", "The first sending of this form has not finished.")


@contextmanager
def _patience() -> Iterator[float]:
    """Yield how long a repeat may wait: only a moment, if others are waiting already."""
    is_patient = _patient.acquire(blocking=False)
    try:
        yield PATIENCE_S if is_patient else HASTE_S
    finally:
        if is_patient:
            _patient.release()


def _claim(form: SentForm) -> bool:
    Submission.objects.filter(expires_at__lte=timezone.now()).delete()
    try:
        with transaction.atomic():
            Submission.objects.create(
                key=form.key, browser=form.browser, expires_at=_after(LONGEST_HANDLING_S)
            )
    except IntegrityError:
        return False
    return True


@transaction.atomic
def _remember(form: SentForm, response: HttpResponse, seconds: float) -> None:
    # Doing, undoing and doing again is no double click, so the browser's earlier forms expire.
    Submission.objects.filter(browser=form.browser, outcome__isnull=False).delete()
    mine = Submission.objects.filter(key=form.key)
    mine.update(outcome=form.seal(response), expires_at=_after(seconds))


def _seconds_to_remember(request: HttpRequest, response: HttpResponse) -> float:
    by_script = request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate"
    return REDIRECT_S if "Location" in response and not by_script else OTHER_S


def _after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
