"""What the endpoints share: reading a request, and finding a speaker that the caller may reach."""

from typing import Any, cast
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from rest_framework.request import Request
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from accounts.models import User
from collector.campaigns.access import speakers_of
from collector.campaigns.models import Speaker
from collector.prepared import prepared

MAX_ID = 2**63 - 1


class AnyMediaView(APIView):
    """Answers with a file, so a client that accepts no JSON is not turned away."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)


def caller(request: Request) -> User:
    return cast(User, request.user)


def own_speaker(request: Request, uuid: UUID) -> Speaker:
    """Another user's speaker is "not found", so that its existence stays private too."""
    for speaker in _own_speaker(caller(request).pk, uuid):
        return speaker
    raise Http404("No Speaker matches the given query.")


@prepared
def _own_speaker(user: int, uuid: UUID) -> QuerySet[Speaker]:
    return speakers_of(user).filter(uuid=uuid).select_related("campaign", "terms")


def read(serializer_class: type[Serializer], data: Any) -> dict[str, Any]:
    serializer = serializer_class(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
