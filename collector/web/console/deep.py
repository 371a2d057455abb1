"""The deep checks: their settings, how far they are, and what they ask a person to hear."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns import configuring
from collector.campaigns.models import Campaign, Role, Speaker
from collector.checks.deep import asking, choices, doubting, evidence, groups, standing
from collector.web.console.steps import saved, show_step
from collector.web.guards import needs, reporting, visitor
from collector.workflows import voice_groups

DOUBTED_SHOWN = 50
coordinator = needs(Role.Kind.COORDINATOR)


class ChecksForm(forms.Form):
    checks = forms.MultipleChoiceField(
        label="Run these checks",
        choices=list(choices.CHECKS.items()),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="The three after transcripts need them. Comparing voices and estimating gender "
        "run only where the speaker's consent allows it.",
    )
    whisper_model = forms.CharField(
        max_length=200,
        required=False,
        help_text="A hub name such as openai/whisper-base, or a folder on the workers. "
        "Empty uses the default.",
    )
    voice_model = forms.CharField(
        max_length=200, required=False, help_text="An ONNX speaker model. Empty uses the default."
    )


@coordinator
def choose(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    initial = {
        "checks": [name for name in choices.CHECKS if name not in campaign.checks_off],
        "whisper_model": campaign.whisper_model,
        "voice_model": campaign.voice_model,
    }
    form = ChecksForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        wanted = form.cleaned_data.pop("checks")
        off = [name for name in choices.CHECKS if name not in wanted]
        configuring.change(campaign, visitor(request), checks_off=off, **form.cleaned_data)
        return saved(request, campaign, "step-checks")
    warning = "Changes are for new takes. To apply them to earlier ones, run the checks again "
    warning += "from the Checks page."
    return show_step(request, campaign, "step-checks", "form", form=form, once_open=warning)


@require_safe
@coordinator
def checks(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    found = groups.open_groups(campaign)
    if wanted := request.GET.get("speaker"):
        found = [group for group in found if wanted in map(str, group.people)]
    page = Paginator(found, 10).get_page(request.GET.get("page"))
    doubted = sorted(set(doubting.doubted(campaign)))
    reasons = evidence.of_speech(campaign, doubted[:DOUBTED_SHOWN])
    context = {
        "campaign": campaign,
        "deep": asking.backlog(campaign),
        "page": page,
        "groups": standing.with_members(list(page)),
        "doubted": [(Speaker(pk=pk), sentences) for pk, sentences in reasons.items()],
        "doubted_count": len(doubted),
        "matrix": standing.gender_matrix(campaign),
        "consent": campaign.current_consent(),
    }
    return render(request, "console/checks.html", context)


@require_POST
@coordinator
def answer_group(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    chosen = {int(pk) for pk in request.POST.getlist("speaker") if pk.isdecimal() and len(pk) < 16}
    with reporting(request, "Done."):
        voice_groups.answer(campaign, chosen, request.POST.get("action", ""), visitor(request))
    return redirect("checks", campaign.slug)


@require_POST
@coordinator
def run_again(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    with reporting(request, "Every recording will be checked again."):
        asking.run_again(campaign, visitor(request))
    return redirect("checks", campaign.slug)
