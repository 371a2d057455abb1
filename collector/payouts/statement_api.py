"""Serves the API for one payee's statement and payment details.

They are for that payee, whoever holds their pay link, and their coordinators.
"""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.models import User
from accounts.permissions import IsAccount
from collector.campaigns.guards import StaffView, own_speaker
from collector.campaigns.models import Role, Speaker, Team
from collector.campaigns.roles import is_coordinator, speakers_of, visible_teams
from collector.core.api import api_responses, caller, validated_data
from collector.core.views import absolute_url
from collector.payouts import detail_changes, details, erasures, payees, statements
from collector.payouts.models import Details, StaffMember
from collector.payouts.money import sign_of
from collector.payouts.payees import Payee
from collector.payouts.serializers import PayDetailsSerializer, StatementSerializer

statement_schema = extend_schema(responses=api_responses({200: StatementSerializer}))
details_schema = extend_schema(
    request=PayDetailsSerializer, responses=api_responses({200: PayDetailsSerializer})
)
own_details_schema = extend_schema(
    request=PayDetailsSerializer,
    responses=api_responses({200: PayDetailsSerializer, 202: PayDetailsSerializer}),
)


class OwnPayView(APIView):
    @statement_schema
    def get(self, request: Request, speaker_id: UUID) -> Response:
        """What a speaker has earned and been paid, recording by recording."""
        person = _own_person(request, speaker_id)
        return _statement(request, person, payees.pay_path(person, request))


class OwnDetailsView(APIView):
    @own_details_schema
    def put(self, request: Request, speaker_id: UUID) -> Response:
        """Give or correct a speaker's payment details. 202 if the change waits for a person."""
        return _give_own(request, _own_person(request, speaker_id), caller(request))


class OwnClaimView(APIView):
    @statement_schema
    def delete(self, request: Request, speaker_id: UUID) -> Response:
        """Give up the unpaid money for erased speech, which erases its hashes too."""
        person = _own_person(request, speaker_id)
        return _give_up(request, person, payees.pay_path(person, request))


class LinkView(APIView):
    """Its bearer token is the last part of a pay link, for someone who has no sign-in left."""

    authentication_classes = []
    permission_classes = [AllowAny]
    payee: Payee
    path: str

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        token = request.headers.get("Authorization", "").rpartition(" ")[2]
        if (payee := payees.payee_for_token(token)) is None:
            raise NotFound(_("This link no longer works"))
        if isinstance(payee, Speaker) and payee.merged_into_id:
            raise details.merged_refusal()
        # Never a new link, which would outlast this one.
        self.payee, self.path = payee, f"/pay/{token}/"


class LinkPayView(LinkView):
    @statement_schema
    def get(self, request: Request) -> Response:
        """A payee's statement. The bearer token is the last part of their pay link."""
        return _statement(request, self.payee, self.path)


class LinkDetailsView(LinkView):
    @own_details_schema
    def put(self, request: Request) -> Response:
        """Give or correct payment details, with a pay link's last part as the bearer token."""
        return _give_own(request, self.payee, None)


class LinkClaimView(LinkView):
    @statement_schema
    def delete(self, request: Request) -> Response:
        """Give up the money for erased speech, with a pay link's last part as the bearer token."""
        if not isinstance(self.payee, Speaker):
            raise NotFound
        return _give_up(request, self.payee, self.path)


class TeamPayView(StaffView):
    role = Role.Kind.VOLUNTEER

    @statement_schema
    def get(self, request: Request, slug: str, team_id: int) -> Response:
        """A volunteer's fees, speaker by speaker. For that volunteer or a coordinator."""
        team = _visible_team(self, team_id)
        fetched_by = request if payees.is_held_by(team, self.user) else None
        return _statement(request, team, payees.pay_path(team, fetched_by))


class TeamDetailsView(StaffView):
    role = Role.Kind.VOLUNTEER

    @own_details_schema
    def put(self, request: Request, slug: str, team_id: int) -> Response:
        """Give or correct a volunteer's payment details. 202 if the change waits for a person."""
        save = _set_as_coordinator if is_coordinator(self.user, self.campaign) else _give_own
        return save(request, _visible_team(self, team_id), self.user)


class SpeakerPayView(StaffView):
    @statement_schema
    def get(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """Any speaker's statement."""
        person = payees.person(get_object_or_404(self.campaign.speakers, uuid=speaker_id))
        return _statement(request, person, payees.pay_path(person))


class SpeakerDetailsView(StaffView):
    @details_schema
    def put(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """Enter payment details on a speaker's behalf."""
        speaker = get_object_or_404(self.campaign.speakers, uuid=speaker_id)
        return _set_as_coordinator(request, payees.person(speaker), self.user)


class MyPayView(APIView):
    """It asks for no role, since someone who was removed keeps what they earned."""

    permission_classes = [IsAccount]

    @statement_schema
    def get(self, request: Request, slug: str) -> Response:
        """What the caller has earned by transcribing and reviewing. 404 before any such work."""
        staff = _own_staff(request, slug)
        return _statement(request, staff, payees.pay_path(staff, request))


class MyDetailsView(APIView):
    permission_classes = [IsAccount]

    @own_details_schema
    def put(self, request: Request, slug: str) -> Response:
        """Give or correct the caller's payment details. 202 if the change waits for a person."""
        return _give_own(request, _own_staff(request, slug), caller(request))


class StaffPayView(StaffView):
    @statement_schema
    def get(self, request: Request, slug: str, staff_id: int) -> Response:
        """Any transcriber's or reviewer's statement."""
        staff = get_object_or_404(self.campaign.staff, pk=staff_id)
        return _statement(request, staff, payees.pay_path(staff))


class StaffDetailsView(StaffView):
    @details_schema
    def put(self, request: Request, slug: str, staff_id: int) -> Response:
        """Enter payment details on a staff member's behalf."""
        staff = get_object_or_404(self.campaign.staff, pk=staff_id)
        return _set_as_coordinator(request, staff, self.user)


def _statement(request: Request, payee: Payee, path: str) -> Response:
    found, currency = statements.statement_of(payee), payee.campaign.currency
    body = asdict(found.earnings) | {
        "currency": currency,
        "currency_sign": sign_of(currency),
        "details": found.details,
        "change": found.change,
        "name_may_fail": found.name_may_fail,
        "waiting": found.waiting,
        "summary": found.summary,
        "rates": found.rates,
        "required_ms": 0 if isinstance(payee, StaffMember) else payee.terms.required_ms,
        "can_give_up": found.can_give_up,
        "claim_reference": found.claim_reference,
        "link": absolute_url(request, path),
        "statement": found.lines,
        "payments": found.payments,
    }
    return Response(StatementSerializer(body).data)


def _give_up(request: Request, person: Speaker, path: str) -> Response:
    erasures.give_up_pay(person)
    person.refresh_from_db()
    return _statement(request, person, path)


def _give_own(request: Request, payee: Payee, user: User | None) -> Response:
    given = validated_data(PayDetailsSerializer, request.data)
    return _saved(detail_changes.give_own(payee, user=user, **given))


def _set_as_coordinator(request: Request, payee: Payee, user: User) -> Response:
    given = validated_data(PayDetailsSerializer, request.data)
    given.pop("old_number", None)
    return _saved(details.set_details(payee, user=user, **given))


def _saved(saved: Details) -> Response:
    return Response(PayDetailsSerializer(saved).data, 202 if saved.proposed else 200)


def _own_person(request: Request, speaker_id: UUID) -> Speaker:
    """Return the person whom the caller's speaker is paid as, if the caller holds them too.

    Being merged into someone gives no say over that person's money.
    """
    speaker = own_speaker(request, speaker_id)
    person = speakers_of(caller(request)).filter(pk=speaker.person_id).first()
    if person is None:
        raise details.merged_refusal()
    return person


def _own_staff(request: Request, slug: str) -> StaffMember:
    return get_object_or_404(caller(request).staff_in, campaign__slug=slug)


def _visible_team(view: StaffView, team_id: int) -> Team:
    return get_object_or_404(visible_teams(view.user, view.campaign), pk=team_id)
