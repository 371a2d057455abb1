"""Gathers the features' pages and endpoints."""

from importlib import import_module

from django.urls import include, path, re_path, register_converter
from django.urls.converters import StringConverter, UUIDConverter
from django.views.decorators.cache import never_cache
from drf_spectacular.views import SpectacularJSONAPIView

from collector.campaigns import ids
from collector.core.api import no_such_endpoint

# Each one's `urls` module has `urlpatterns` for its pages, `ENDPOINTS` for the API, or both.
FEATURES = (
    "campaign_files",
    "recorder",
    "recorder.sign_in",
    "console",
    "ingest",
    "privacy",
    "training",
    "releases",
    "statistics",
    "transcripts",
    "listening",
    "payouts",
    "review",
    "checks",
    "campaigns",
)


class AnyCaseUUID(UUIDConverter):
    """A UUID in a path, in upper or lower case."""

    regex = ids.UUID_PATTERN


class AnyRecordingId(StringConverter):
    """A recording's UUID, or its release id, which a staff view's guard turns into the UUID."""

    regex = ids.RECORDING_PATTERN


class AnySpeakerId(StringConverter):
    """A speaker's UUID, or either of their pseudonyms, which the guard treats likewise."""

    regex = ids.SPEAKER_PATTERN


register_converter(AnyCaseUUID, "any_uuid")
register_converter(AnyRecordingId, "recording")
register_converter(AnySpeakerId, "speaker")

modules = [import_module(f"collector.{feature}.urls") for feature in FEATURES]
endpoints = {"schema": SpectacularJSONAPIView}
for module in modules:
    endpoints |= getattr(module, "ENDPOINTS", {})
api = [path(route, never_cache(view.as_view())) for route, view in endpoints.items()]

urlpatterns = [
    path("api/v1/", include([*api, re_path("", no_such_endpoint)])),
    path("", include("stimuli.urls")),
    *(pattern for module in modules for pattern in getattr(module, "urlpatterns", [])),
]
handler500 = "collector.core.views.server_error"
