"""Serves the pages that find a speaker, play their takes and act on them."""

import re
from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from accounts.models import User
from collector.campaigns import ids
from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role, Speaker
from collector.campaigns.questions import answers_in_words
from collector.checks import speaker_languages, voice_groups
from collector.console import speaker_search
from collector.core.paging import page_of
from collector.core.refusals import Refusal
from collector.core.views import reporting, visitor
from collector.listening import draws
from collector.payouts import erasures
from collector.payouts.confirmation import confirm
from collector.privacy import own_data, withdrawal
from collector.recordings import speaker_actions
from collector.recordings.decisions import REASONS
from collector.recordings.models import Recording

MERGING = "They count as one person, under the terms that pay them most. You can undo this."


@require_safe
@role_required(Role.Kind.COORDINATOR)
def search(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    asked = {
        name: request.GET.get(name, "")[:200] for name in ("words", "team", "standing", "language")
    }
    speakers = speaker_search.matching(campaign, **asked).select_related("team", "terms")
    context = {
        "campaign": campaign,
        "page": page_of(request, speakers.order_by("-pk")),
        "teams": [
            (str(pk), name)
            for pk, name in campaign.teams.order_by("name").values_list("pk", "name")
        ],
        "standings": speaker_search.STANDINGS,
        "languages": list(campaign.languages.all()),
        "asked": asked,
    }
    return render(request, "console/speakers.html", context)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def detail(request: HttpRequest, campaign: Campaign, speaker_id: int) -> HttpResponse:
    speaker = get_object_or_404(campaign.speakers.select_related("terms"), pk=speaker_id)
    takes = Recording.objects.filter(speaker__in=speaker.same_person()).order_by("-pk")
    takes = takes.select_related("stimulus", "draft").prefetch_related("flags")
    context = {
        "campaign": campaign,
        "speaker": speaker,
        "release_pseudonym": ids.release_pseudonyms(campaign, [speaker]).get(speaker.pk),
        "languages": list(campaign.languages.all()),
        "answers": answers_in_words(speaker),
        "page": page_of(request, takes),
        "teams": campaign.teams.order_by("name").values_list("pk", "name"),
        "reasons": REASONS,
    }
    return render(request, "console/speaker.html", context)


@require_POST
@role_required(Role.Kind.COORDINATOR)
def act(request: HttpRequest, campaign: Campaign, speaker_id: int) -> HttpResponseBase:
    """Carry out the action that a button on the speaker's page names."""
    speaker = get_object_or_404(campaign.speakers, pk=speaker_id)
    user, given = visitor(request), request.POST
    if given.get("action") == "download":
        return own_data.download_as_coordinator(speaker, user)
    back = reverse("speaker", args=[campaign.slug, speaker.pk])
    with reporting(request):
        if asking := _action_on_money(speaker, given, user):
            question, note, action = asking
            return confirm(request, campaign, question, action, back, note)
        match given.get("action"):
            case "move":
                wanted = _parse_id(given.get("team", ""))
                speaker_actions.move(
                    speaker, get_object_or_404(campaign.teams, pk=wanted) if wanted else None, user
                )
                draws.void_own_team_passes(speaker)
            case "language":
                speaker_languages.correct(speaker, given.get("language", ""), user)
            case "pause" | "resume" as chosen:
                speaker_actions.set_paused(speaker, chosen == "pause", user)
            case "withdraw":
                withdrawal.withdraw(speaker, campaign.speakers.all(), user)
            case "erase":
                takes = Recording.objects.filter(speaker__in=speaker.same_person())
                take = get_object_or_404(takes, pk=_parse_id(given.get("take", "")))
                withdrawal.withdraw_take(take, user)
            case _:
                raise Refusal("invalid", "Choose what to do.")
        messages.success(request, "Done.")
    return redirect(back)


@require_POST
@role_required(Role.Kind.COORDINATOR)
def resolve_group(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Merge, dismiss or refuse the ticked speakers of a voice group."""
    chosen = set(filter(None, map(_parse_id, request.POST.getlist("speaker"))))
    verb, back = request.POST.get("action", ""), reverse("checks", args=[campaign.slug])

    def action() -> None:
        voice_groups.resolve(campaign, chosen, verb, visitor(request))
        draws.void_own_team_passes(campaign.speakers.get(pk=min(chosen)))

    named = ", ".join(Speaker(pk=pk).pseudonym for pk in sorted(chosen))
    if verb == "merge":
        return confirm(request, campaign, f"Merge {named}?", action, back, MERGING)
    if verb == "refuse":
        question = f"Pause {named}, and reject all of their takes?"
        return confirm(request, campaign, question, action, back)
    with reporting(request, "Done."):
        action()
    return redirect(back)


def _action_on_money(
    speaker: Speaker, given: QueryDict, user: User
) -> tuple[str, str, Callable[[], None]] | None:
    """Return the question, a note and the action, if the button is one that changes pay."""
    match given.get("action"):
        case "reject":
            action = partial(
                speaker_actions.pause_and_reject, speaker, given.get("reason", ""), user
            )
            return f"Pause {speaker}, and reject all of their takes?", "", action
        case "merge":
            into = ids.speakers_named(speaker.campaign, given.get("into", "")).first()
            if into is None:
                raise Refusal(
                    "invalid", "No speaker here has that pseudonym. It looks like S00012."
                )
            if (into.merged_into or into).withdrawn_at:
                raise Refusal("invalid", f"{into} has withdrawn. Merge them into this one.")
            action = partial(_merge, speaker, into, user)
            return f"Merge {speaker} into {into}?", MERGING, action
        case "unmerge":
            action = partial(speaker_actions.unmerge_speaker, speaker, user)
            return f"Undo the merge of {speaker}?", "", action
        case "refuse":
            question = f"Refuse to pay {speaker} for the speech that they erased?"
            return question, "This cannot be undone.", partial(erasures.refuse_pay, speaker, user)
    return None


def _merge(speaker: Speaker, into: Speaker, user: User) -> None:
    speaker_actions.merge_speakers(speaker, into, user)
    draws.void_own_team_passes(speaker)


def _parse_id(text: str) -> int:
    """Return the number in a pseudonym or an id, or else 0, which no row has."""
    found = re.fullmatch(r"[Ss]?([0-9]{1,15})", text.strip())
    return int(found[1]) if found else 0
