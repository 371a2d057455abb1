"""The settings pages."""

from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from collector.campaigns import configuring, india, questions
from collector.campaigns.creation import CONSENT_DRAFT
from collector.campaigns.models import Campaign, Role
from collector.refusals import Refusal
from collector.web.console import campaign_forms as forms
from collector.web.console.list_forms import QuestionForms, QuotaForms, kept_rows
from collector.web.console.steps import saved, show_step
from collector.web.guards import needs, reporting, visitor

coordinator = needs(Role.Kind.COORDINATOR)


@coordinator
def basics(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    form = forms.BasicsForm(request.POST or None, initial=model_to_dict(campaign))
    if form.is_valid():
        configuring.change(campaign, visitor(request), **form.cleaned_data)
        return saved(request, campaign, "step-basics")
    return show_step(request, campaign, "step-basics", "form", form=form)


@coordinator
def profile(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if "india" in request.POST:
        configuring.change(campaign, visitor(request), questions=india.questions())
        return redirect("step-profile", campaign.slug)
    initial = [
        question | {"choices": "\n".join(choice["label"] for choice in question["choices"])}
        for question in campaign.questions
    ]
    rows = QuestionForms(request.POST or None, initial=initial)
    if rows.is_valid():
        built = questions.build(kept_rows(rows), campaign.questions)
        configuring.change(campaign, visitor(request), questions=built)
        return saved(request, campaign, "step-profile")
    return show_step(request, campaign, "step-profile", "profile", rows=rows)


@coordinator
def consent(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    current = campaign.current_consent()
    initial = model_to_dict(current) | {"text": current.text or CONSENT_DRAFT}
    form = forms.ConsentForm(request.POST or None, initial=initial)
    if form.is_valid():
        configuring.change_consent(campaign, visitor(request), **form.cleaned_data)
        return saved(request, campaign, "step-consent")
    warning = f"This is version {current.version}. Any change makes a new version, and every "
    warning += "speaker is asked to agree again."
    return show_step(request, campaign, "step-consent", "form", form=form, once_open=warning)


@coordinator
def rates(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    initial = model_to_dict(campaign) | model_to_dict(campaign.current_terms())
    form = forms.RatesForm(request.POST or None, initial=initial)
    if form.is_valid():
        terms = dict(form.cleaned_data)
        own = {name: terms.pop(name) for name in form.CAMPAIGN_FIELDS}
        try:
            with transaction.atomic():
                configuring.change(campaign, visitor(request), **own)
                configuring.change_terms(campaign, visitor(request), **terms)
            return saved(request, campaign, "step-rates")
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    warning = "New rates are for those who join from now on. Everyone else keeps their own."
    return show_step(request, campaign, "step-rates", "form", form=form, once_open=warning)


@coordinator
def targets(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    groups = {f"{key}:{value}": label for (key, value), label in questions.labels(campaign).items()}
    initial = [quota | {"group": f"{quota['key']}:{quota['value']}"} for quota in campaign.quotas]
    form = forms.TargetsForm(request.POST or None, initial=model_to_dict(campaign))
    rows = QuotaForms(request.POST or None, initial=initial, form_kwargs={"groups": groups})
    if form.is_valid() and rows.is_valid():
        limits = {row["group"]: row["speakers"] for row in kept_rows(rows)}
        quotas = [
            dict(zip(("key", "value"), group.split(":", 1), strict=True), speakers=speakers)
            for group, speakers in limits.items()
        ]
        configuring.change(campaign, visitor(request), quotas=quotas, **form.cleaned_data)
        return saved(request, campaign, "step-targets")
    return show_step(request, campaign, "step-targets", "targets", form=form, rows=rows)


@coordinator
def opening(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if request.method != "POST":
        unready = configuring.unready(campaign)
        return show_step(request, campaign, "step-open", "open", unready=unready)
    with reporting(request), transaction.atomic():
        state = request.POST.get("state", "")
        configuring.set_state(campaign, visitor(request), state)
        if campaign.is_open:
            configuring.change(
                campaign, visitor(request), invite_only="invite_only" in request.POST
            )
        closed = state == Campaign.State.CLOSED
        return redirect("pay-closing" if closed else "campaign", campaign.slug)
    return redirect("step-open", campaign.slug)
