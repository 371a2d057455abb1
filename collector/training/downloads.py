"""Sends a trained model's file, and logs who took it."""

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from accounts.models import User
from collector.recognisers.models import TrainedModel
from collector.recordings.playback import file_response
from collector.training import lifecycle


def model_response(request: HttpRequest, model: TrainedModel, user: User) -> HttpResponseBase:
    lifecycle.require_downloadable(model)
    if request.method == "GET":
        lifecycle.record_download(model, user)
    save_as = f"{model.campaign.slug}-{model.name}.tar"
    return file_response(request, model.stored_name, "application/x-tar", save_as)
