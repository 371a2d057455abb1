"""One payee's statement and details: for a speaker, a volunteer, or their coordinator."""

from dataclasses import asdict
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from collector.api.base import caller, own_speaker, read
from collector.api.pay.shapes import OwnPaymentSerializer, PayDetailsSerializer, money
from collector.api.schema import answers
from collector.api.staff import StaffView
from collector.campaigns.access import speakers_of
from collector.campaigns.addresses import absolute
from collector.campaigns.models import Role, Speaker, Team
from collector.campaigns.roles import visible_teams
from collector.payouts import details, links, payees, statements
from collector.payouts.payees import Payee


class StatementLineSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    amount = money()
    note = serializers.CharField()
    recording = serializers.UUIDField(allow_null=True)
    received_at = serializers.DateTimeField(allow_null=True)
    credited_ms = serializers.IntegerField(allow_null=True)


class StatementSerializer(serializers.Serializer):
    currency = serializers.CharField()
    earned = money(help_text="earned + adjustment = paid + in_flight + owed")
    adjustment = money(help_text="Comes off future pay. Never a debt.")
    paid = money()
    in_flight = money()
    owed = money()
    has_details = serializers.BooleanField(help_text="Given, and not failed.")
    details = PayDetailsSerializer(allow_null=True)
    waiting = serializers.ListField(child=serializers.CharField(), help_text="Why, in sentences.")
    link = serializers.URLField(help_text="Their own page. It works for 14 days.")
    statement = StatementLineSerializer(many=True, help_text="Adds up to earned.")
    payments = OwnPaymentSerializer(many=True)


shows = extend_schema(responses=answers({200: StatementSerializer}))
takes = extend_schema(request=PayDetailsSerializer, responses=answers({200: PayDetailsSerializer}))


def _show(request: Request, payee: Payee) -> Response:
    found = statements.statement_of(payee)
    shown = asdict(found.earnings) | {
        "currency": payee.campaign.currency,
        "details": found.details,
        "waiting": found.waiting,
        "link": absolute(request, links.pay_path(found.payee)),
        "statement": found.lines,
        "payments": found.payments,
    }
    return Response(StatementSerializer(shown).data)


def _take(request: Request, payee: Payee) -> Response:
    given = read(PayDetailsSerializer, request.data)
    saved = details.set_details(payee, user=caller(request), **given)
    return Response(PayDetailsSerializer(saved).data)


def _own_person(request: Request, speaker_id: UUID) -> Speaker:
    """Being merged into someone gives no say over that person's money."""
    speaker = own_speaker(request, speaker_id)
    person = speakers_of(caller(request)).filter(pk=speaker.person_id).first()
    if person is None:
        raise details.merged_away()
    return person


def _team(view: StaffView, team_id: int) -> Team:
    return get_object_or_404(visible_teams(view.user, view.campaign), pk=team_id)


class OwnPayView(APIView):
    @shows
    def get(self, request: Request, speaker_id: UUID) -> Response:
        """What a speaker has earned and been paid, recording by recording."""
        return _show(request, _own_person(request, speaker_id))


class OwnDetailsView(APIView):
    @takes
    def put(self, request: Request, speaker_id: UUID) -> Response:
        """Give or correct a speaker's payment details."""
        return _take(request, _own_person(request, speaker_id))


class TeamPayView(StaffView):
    role = Role.Kind.VOLUNTEER

    @shows
    def get(self, request: Request, slug: str, team_id: int) -> Response:
        """A volunteer's fees, speaker by speaker. For that volunteer or a coordinator."""
        return _show(request, _team(self, team_id))


class TeamDetailsView(StaffView):
    role = Role.Kind.VOLUNTEER

    @takes
    def put(self, request: Request, slug: str, team_id: int) -> Response:
        """Give or correct a volunteer's payment details."""
        return _take(request, _team(self, team_id))


class SpeakerPayView(StaffView):
    @shows
    def get(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """Any speaker's statement."""
        return _show(request, get_object_or_404(self.campaign.speakers, uuid=speaker_id))


class SpeakerDetailsView(StaffView):
    @takes
    def put(self, request: Request, slug: str, speaker_id: UUID) -> Response:
        """Enter payment details on a speaker's behalf."""
        speaker = get_object_or_404(self.campaign.speakers, uuid=speaker_id)
        return _take(request, payees.person(speaker))
