"""Serves the Train page, which lists a campaign's trained models and starts another."""

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from collector.campaigns.guards import role_required
from collector.campaigns.models import Campaign, Role
from collector.checks import scheduling
from collector.core.refusals import Refusal
from collector.core.views import reporting, visitor
from collector.jobs.models import Job
from collector.recognisers import catalogue
from collector.recognisers.models import TrainedModel
from collector.training import downloads, forecasts, lifecycle

ACTIONS = {
    "use": (lifecycle.use, "{} now drafts new takes, and all that nobody has edited."),
    "stop": (lifecycle.stop, "{} was stopped."),
    "delete": (lifecycle.delete, "{} was deleted."),
}


@role_required(Role.Kind.COORDINATOR)
def train_page(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    """Show one language's models, and start another."""
    if request.method == "POST":
        with reporting(request):
            base, is_full = catalogue.default_whisper(), "full" in request.POST
            named = request.POST.get("language", "")
            return _back(
                lifecycle.start(campaign, visitor(request), base, is_full=is_full, language=named)
            )
        return redirect(request.get_full_path())
    languages, busy = list(campaign.languages.all()), lifecycle.under_way(campaign)
    asked = request.GET.get("language") or (busy and busy.language)
    language = next((each for each in languages if each.code == asked), languages[0])
    models = campaign.trained_models.exclude(state=TrainedModel.State.DELETED)
    # Those of a language that was removed show everywhere, so that they can be deleted.
    models = models.exclude(language__in=[each.code for each in languages if each != language])
    waiting = lifecycle.jobs_of(busy).exclude(state=Job.State.RUNNING).first() if busy else None
    sides, is_counting = (None, False) if busy else forecasts.current(campaign, language.code)
    context = {
        "campaign": campaign,
        "languages": languages,
        "language": language,
        "models": models.order_by("-number"),
        "current": catalogue.current(campaign, language.code),
        "busy": busy,
        "waiting": waiting,
        "sides": sides,
        "is_counting": is_counting,
        "nothing_to_learn": lifecycle.NOTHING_TO_LEARN,
        "redrafts": scheduling.redrafts_left(campaign).count(),
    }
    response = render(request, "training/train.html", context)
    if busy or (is_counting and not sides):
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
    return _back(model)


@require_safe
@role_required(Role.Kind.COORDINATOR)
def download(request: HttpRequest, campaign: Campaign, number: int) -> HttpResponseBase:
    model = get_object_or_404(campaign.trained_models, number=number)
    try:
        return downloads.model_response(request, model, visitor(request))
    except Refusal as refusal:
        context = {"heading": "No download", "text": str(refusal)}
        return render(request, "message.html", context, status=refusal.status)


def _back(model: TrainedModel) -> HttpResponse:
    """Return to the page of the model's language."""
    query = {"language": model.language} if model.campaign.languages.count() > 1 else {}
    return redirect(reverse("train", args=[model.campaign.slug], query=query))
