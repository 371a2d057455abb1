"""Serves the endpoints for sessions, tokens, recovery codes and adopting a guest's speakers."""

from uuid import UUID

from django.conf import settings
from django.contrib.auth import SESSION_KEY, login
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts import tokens
from accounts.models import User
from accounts.permissions import IsAccount
from collector.campaigns import access
from collector.campaigns.guards import own_speaker
from collector.campaigns.models import Speaker
from collector.campaigns.roles import speakers_of
from collector.core.api import api_responses, caller, validated_data
from collector.core.authentication import find_token
from collector.core.limits import rates
from collector.core.refusals import Conflict, NotAllowed, Refusal
from collector.payouts import sign_ins
from collector.recorder.serializers import SpeakerSerializer
from collector.recorder.sign_in import adoption, phones
from collector.recorder.sign_in.guests import CHECKED_COOKIE

MOST_REMEMBERED = 500


class TokenSerializer(serializers.Serializer):
    token = serializers.CharField()


class RecoveryCodeSerializer(serializers.Serializer):
    code = serializers.CharField(max_length=100)


class GuestSerializer(serializers.Serializer):
    guest_token = serializers.CharField(max_length=100)


class RecoverSerializer(RecoveryCodeSerializer):
    guest_token = serializers.CharField(
        max_length=100, required=False, help_text="Adds the speaker to this guest's phone."
    )


class OpenedSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uuid")
    campaign = serializers.CharField(source="campaign.slug")


class RecoveredSerializer(TokenSerializer):
    speakers = OpenedSerializer(many=True, help_text="If there are several, ask who is speaking.")


class RememberedSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    token = serializers.CharField(max_length=100, required=False)
    in_account = serializers.BooleanField(default=False)


class MemorySerializer(serializers.Serializer):
    speakers = serializers.ListField(child=RememberedSerializer(), max_length=MOST_REMEMBERED)


class PresentSerializer(serializers.Serializer):
    speaker = SpeakerSerializer()
    campaign = serializers.CharField(source="speaker.campaign.slug")
    token = serializers.CharField()
    in_account = serializers.BooleanField()


class AccountSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")


class PhoneSerializer(serializers.Serializer):
    account = AccountSerializer(allow_null=True)
    speakers = PresentSerializer(many=True)
    withdrawn = serializers.ListField(child=serializers.UUIDField())


class CandidateSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uuid")
    name = serializers.CharField()


class AdoptionOfferSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="speaker.uuid")
    name = serializers.CharField(source="speaker.name")
    campaign = serializers.CharField(source="speaker.campaign.slug")
    takes = serializers.IntegerField()
    candidates = CandidateSerializer(many=True, help_text="The account's speakers there.")


class AdoptionAnswerSerializer(serializers.Serializer):
    speaker = serializers.UUIDField()
    whose = serializers.ChoiceField([whose.value for whose in adoption.Whose])
    into = serializers.UUIDField(
        required=False, allow_null=True, help_text='With "me": which candidate, if several.'
    )


class AdoptionSerializer(GuestSerializer):
    answers = AdoptionAnswerSerializer(many=True)


class SignOutView(APIView):
    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        # Signing out works with a dead token too. It needs no CSRF token either: a browser
        # sends another site's DELETE only after a preflight, which Batao never grants.
        if request.method == "DELETE":
            request.authenticators, self.permission_classes = (), []
        super().initial(request, *args, **kwargs)


class SessionView(SignOutView):
    @extend_schema(request=None, responses=api_responses({204: None}))
    def post(self, request: Request) -> Response:
        """Give a guest a cookie, which outlasts a browser's own storage."""
        user = caller(request)
        # A token never opens an account's session: that would be more than the token may do.
        if user.is_guest and SESSION_KEY not in request.session:
            login(request._request, user)
        return Response(status=204)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request) -> Response:
        """Sign out: revoke the token that is presented, and end the cookie's session."""
        phones.sign_out(request._request, _bearer(request))
        return Response(status=204)


class PhoneView(SignOutView):
    authentication_classes = [SessionAuthentication]
    permission_classes = [AllowAny]

    @extend_schema(request=MemorySerializer, responses=api_responses({200: PhoneSerializer}))
    def post(self, request: Request) -> Response:
        """Who is on this browser's phone, going by its cookie and the speakers it remembers."""
        given = validated_data(MemorySerializer, request.data)["speakers"]
        phone = phones.reconcile(request._request, [phones.Remembered(**one) for one in given])
        response = Response(PhoneSerializer(phone).data)
        response.set_cookie(CHECKED_COOKIE, "1", settings.SESSION_COOKIE_AGE, samesite="Lax")
        return response

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request) -> Response:
        """Sign out as `DELETE session` does, and revoke every token of this phone's guest."""
        phones.sign_everyone_out(request._request, _bearer(request))
        return Response(status=204)


class SpeakerSessionView(APIView):
    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, speaker_id: UUID) -> Response:
        """Sign one speaker out of a guest's phone. Only their code brings them back."""
        access.sign_out(caller(request), _guests_person(request, speaker_id))
        sign_ins.end_visits(request._request)
        return Response(status=204)


class TokensView(APIView):
    @extend_schema(request=None, responses=api_responses({201: TokenSerializer}))
    def post(self, request: Request) -> Response:
        """A new token for the caller's speakers."""
        user = caller(request)
        rates.TOKENS.spend(str(user.pk))
        return Response({"token": tokens.issue(user)}, 201)


class SpeakerCodeView(APIView):
    @extend_schema(request=None, responses=api_responses({201: RecoveryCodeSerializer}))
    def post(self, request: Request, speaker_id: UUID) -> Response:
        """A code that opens this speaker on another phone. It replaces their earlier one."""
        return _new_code(request, speaker_id)

    @extend_schema(responses=api_responses({204: None}))
    def delete(self, request: Request, speaker_id: UUID) -> Response:
        """End this speaker's code, and sign them out of every other phone."""
        user, person = caller(request), _person(request, speaker_id)
        access.keep_only(user, _with_no_account(person) if user.is_guest else person)
        return Response(status=204)


class RecoveryCodeView(APIView):
    @extend_schema(request=None, responses=api_responses({201: RecoveryCodeSerializer}))
    def post(self, request: Request) -> Response:
        """A recovery code for a guest's only speaker. 409 if the guest has several."""
        own = speakers_of(_guest(request))
        people = list(own.exclude(merged_into__in=own).values_list("uuid", flat=True))
        if len(people) != 1:
            message = _("A code opens one speaker. Reload the page, and choose your name.")
            raise Conflict("which_speaker", message)
        return _new_code(request, people[0])


class RecoverView(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(request=RecoverSerializer, responses=api_responses({200: RecoveredSerializer}))
    def post(self, request: Request) -> Response:
        """A token for the speaker whose recovery code this is. Case, spaces and dashes are free."""
        fields = validated_data(RecoverSerializer, request.data)
        opened = rates.try_code(
            rates.address_of(request), lambda: access.opened_by(fields["code"]) or None
        )
        if opened is None:
            raise Refusal("wrong_code", _("That code is not right. Check it and try again."))
        rates.TOKENS.spend(f"speaker-{opened[0].pk}")
        secret = fields.get("guest_token")
        guest = _guest_with_token(secret) if secret else User.objects.create_guest()
        access.grant(guest, opened)
        answer = {"token": tokens.issue(guest), "speakers": opened}
        return Response(RecoveredSerializer(answer).data)


class AdoptableView(APIView):
    permission_classes = [IsAccount]

    @extend_schema(
        request=GuestSerializer, responses=api_responses({200: AdoptionOfferSerializer(many=True)})
    )
    def post(self, request: Request) -> Response:
        """The guest's speakers, to ask about. This changes nothing."""
        guest = _guest_with_token(validated_data(GuestSerializer, request.data)["guest_token"])
        offers = adoption.offers(guest, caller(request))
        return Response(AdoptionOfferSerializer(offers, many=True).data)


class AdoptView(APIView):
    permission_classes = [IsAccount]

    @extend_schema(request=AdoptionSerializer, responses=api_responses({204: None}))
    def post(self, request: Request) -> Response:
        """Move a guest's speakers to the caller's account, as the person answered."""
        fields = validated_data(AdoptionSerializer, request.data)
        given = [adoption.Answer(**answer) for answer in fields["answers"]]
        adoption.adopt(_guest_with_token(fields["guest_token"]), caller(request), given)
        return Response(status=204)


def _guest_with_token(secret: str) -> User:
    token = find_token(secret)
    if token is None or not token.user.is_guest:
        raise Refusal("wrong_token", "That is not a guest's token.")
    return token.user


def _bearer(request: Request) -> str:
    return request.headers.get("Authorization", "").rpartition(" ")[2]


def _guest(request: Request) -> User:
    if not caller(request).is_guest:
        raise _has_account()
    return caller(request)


def _person(request: Request, speaker_id: UUID) -> QuerySet[Speaker]:
    """Return the caller's speaker, with those of theirs who are merged into them."""
    speaker = own_speaker(request, speaker_id)
    return speakers_of(caller(request)).filter(Q(pk=speaker.pk) | Q(merged_into=speaker))


def _guests_person(request: Request, speaker_id: UUID) -> QuerySet[Speaker]:
    person = _person(request, speaker_id)
    _guest(request)
    return person


def _with_no_account(person: QuerySet[Speaker]) -> QuerySet[Speaker]:
    """Refuse if an account holds this person: a guest must not add to, or take, its ways in."""
    if person.filter(user__is_guest=False).exists():
        raise _has_account()
    return person


def _new_code(request: Request, speaker_id: UUID) -> Response:
    person = _with_no_account(_guests_person(request, speaker_id))
    return Response({"code": access.new_code(person.get(uuid=speaker_id))}, 201)


def _has_account() -> NotAllowed:
    return NotAllowed("not_a_guest", _("You have an account. Sign in on the other phone."))
