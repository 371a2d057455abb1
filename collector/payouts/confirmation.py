"""Serves the page on which a coordinator sees an action's effect on money, and confirms it."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collector.campaigns.models import Campaign
from collector.core.views import reporting
from collector.payouts import effects


def confirm(
    request: HttpRequest,
    campaign: Campaign,
    question: str,
    action: Callable[[], str | None],
    back: str,
    note: str = "",
) -> HttpResponse:
    """Answer a POST with its action's effect or, once that is confirmed, act and go `back`.

    The action may return the news to show. If its effect has changed meanwhile, it is shown again.
    """
    news: list[str | None] = []
    with reporting(request):
        seen = request.POST.get("effect", "")
        if effect := effects.act_if_seen(campaign, lambda: news.append(action()), seen):
            asked = [
                (name, value)
                for name, values in request.POST.lists()
                for value in values
                if name not in ("effect", "csrfmiddlewaretoken")
            ]
            context = {"campaign": campaign, "question": question, "note": note, "back": back}
            shown = {"effect": effect, "asked": asked, "has_changed": bool(seen)}
            return render(request, "payouts/confirm.html", context | shown)
        messages.success(request, news[0] or "Done.")
    return redirect(back)
