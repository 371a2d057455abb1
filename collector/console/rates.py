"""Serves the Rates step: what speakers, volunteers and staff are paid, and the budget."""

from django.http import HttpRequest, HttpResponse

from collector.campaigns.models import Campaign
from collector.campaigns.rate_settings import RateFields, current_rates, set_rates
from collector.console.campaign_settings import _redirect_after_save, settings_page, show_step
from collector.core.refusals import Refusal
from collector.core.stale_forms import GuardedForm
from collector.core.views import visitor

ONCE_OPEN = (
    "Speakers and volunteers keep the rates that they joined under. Transcribers and reviewers get "
    "a new rate for the work that they do from now on."
)


class RatesForm(GuardedForm, RateFields):
    pass


@settings_page
def rates(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Edit the pay rates, the currency and the budget. An empty field keeps its value."""
    form = RatesForm(request.POST or None, initial=current_rates(campaign))
    if form.is_valid():
        given = {name: value for name, value in form.cleaned_data.items() if value is not None}
        try:
            set_rates(campaign, visitor(request), **given)
            return _redirect_after_save(request, campaign, "step-rates")
        except Refusal as refusal:
            name, _, why = str(refusal).partition(": ")
            form.add_error(*((name, why) if name in form.fields else (None, str(refusal))))
    if campaign.state == Campaign.State.DRAFT and campaign.teams.exists():
        note = "Volunteers who have accepted a fee or a bonus keep it. Those who accepted with "
        note += "neither get the rates that the campaign opens with."
        return show_step(request, campaign, "step-rates", "form", form=form, note=note)
    return show_step(request, campaign, "step-rates", "form", form=form, once_open=ONCE_OPEN)
