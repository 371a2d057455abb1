"""Serves the Train page, which lists a campaign's trained models and starts another."""

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.checks import scheduling
from collector.core.refusals import Refusal
from collector.core.views import reporting, visitor
from collector.jobs.models import Job
from collector.recognisers import catalogue
from collector.recognisers.models import TrainedModel
from collector.recordings.playback import file_response
from collector.training import lifecycle, speakers

ACTIONS = {
    "use": (lifecycle.use, "{} now drafts new takes, and all that nobody has edited."),
    "stop": (lifecycle.stop, "{} was stopped."),
    "delete": (lifecycle.delete, "{} was deleted."),
}


@role_required(Role.Kind.COORDINATOR)
def train_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if request.method == "POST":
        with reporting(request):
            base, is_full = catalogue.default_whisper(), "full" in request.POST
            lifecycle.start(campaign, visitor(request), base, is_full=is_full)
        return redirect("train", campaign.slug)
    models = campaign.trained_models.exclude(state=TrainedModel.State.DELETED).order_by("-number")
    busy = lifecycle.under_way(campaign)
    waiting = lifecycle.jobs_of(busy).exclude(state=Job.State.RUNNING).first() if busy else None
    context = {
        "campaign": campaign,
        "models": models,
        "current": catalogue.current(campaign),
        "waiting": waiting,
        "sides": None if busy else speakers.divide(campaign),
        "nothing_to_learn": lifecycle.NOTHING_TO_LEARN,
        "redrafts": scheduling.redrafts_left(campaign).count(),
    }
    response = render(request, "training/train.html", context)
    if busy:
        response["Refresh"] = "3"
    return response


@require_POST
@role_required(Role.Kind.COORDINATOR)
def change_model(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponse:
    """Do what a button beside a model asks."""
    model = get_object_or_404(campaign.trained_models, number=number)
    action, done = ACTIONS.get(request.POST.get("action", ""), (None, ""))
    with reporting(request, done.format(model.name)):
        if action is None:
            raise Refusal("invalid", "Choose what to do.")
        action(model, visitor(request))
    return redirect("train", campaign.slug)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def download(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponseBase:
    model = get_object_or_404(campaign.trained_models, number=number)
    try:
        lifecycle.require_downloadable(model)
        if request.method == "GET":
            lifecycle.record_download(model, visitor(request))
        save_as = f"{campaign.slug}-{model.name}.tar"
        return file_response(request, model.stored_name, "application/x-tar", save_as)
    except Refusal as refusal:
        context = {"heading": "No download", "text": str(refusal)}
        return render(request, "message.html", context, status=refusal.status)
