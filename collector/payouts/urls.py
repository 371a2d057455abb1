"""Routes the pay and team pages, and their endpoints."""

from django.urls import include, path
from rest_framework.views import APIView

from collector.payouts import api, own_page, staff_pages, statement_api, views

console = [
    path("", views.overview, name="pay"),
    path("next/", views.next_batch, name="pay-next"),
    path("batches/<int:number>/", views.batch_page, name="pay-batch"),
    path("batches/<int:number>/download/", views.download, name="pay-download"),
    path("batches/<int:number>/cancel/", views.cancel_batch, name="pay-cancel"),
    path("batches/<int:number>/paid/", views.mark_paid, name="pay-paid"),
    path("batches/<int:number>/result/", views.upload_result, name="pay-result"),
    path("payments/<int:pk>/", views.mark_payment, name="pay-payment"),
    path("waiting/<slug:reason>/", views.waiting, name="pay-waiting"),
    path("volunteers/", views.volunteers, name="pay-volunteers"),
    path("staff/", staff_pages.staff_list, name="pay-staff"),
    path("overpaid/", views.overpaid, name="pay-overpaid"),
    path("ledger/", views.ledger_page, name="pay-ledger"),
    path("closing/", views.closing_page, name="pay-closing"),
    path("speakers/<int:pk>/", views.speaker_statement, name="pay-statement"),
    path("teams/<int:pk>/", views.team_statement, name="pay-team-statement"),
    path("staff/<int:staff_id>/", views.staff_statement, name="pay-staff-statement"),
]
urlpatterns = [
    path("console/<slug:slug>/pay/", include(console)),
    path("console/<slug:slug>/team/<int:team_id>/", views.team_page, name="team"),
    path("console/<slug:slug>/my-pay/", staff_pages.my_pay, name="my-pay"),
    path("pay/<str:token>/", own_page.own_page, name="pay-own"),
]

PAY = "campaigns/<slug:slug>/pay"
BATCH = f"{PAY}/batches/<int:number>"
SPEAKER = f"{PAY}/speakers/<speaker:speaker_id>"
STAFF = f"{PAY}/staff/<int:staff_id>"
TEAM = "campaigns/<slug:slug>/teams/<int:team_id>/pay"
ENDPOINTS: dict[str, type[APIView]] = {
    "speakers/<any_uuid:speaker_id>/pay": statement_api.OwnPayView,
    "speakers/<any_uuid:speaker_id>/pay/details": statement_api.OwnDetailsView,
    "speakers/<any_uuid:speaker_id>/pay/claim": statement_api.OwnClaimView,
    "pay-link": statement_api.LinkPayView,
    "pay-link/details": statement_api.LinkDetailsView,
    "pay-link/claim": statement_api.LinkClaimView,
    "campaigns/<slug:slug>/teams": api.TeamsView,
    "campaigns/<slug:slug>/teams/<int:team_id>/progress": api.TeamProgressView,
    TEAM: statement_api.TeamPayView,
    f"{TEAM}/details": statement_api.TeamDetailsView,
    "campaigns/<slug:slug>/my-pay": statement_api.MyPayView,
    "campaigns/<slug:slug>/my-pay/details": statement_api.MyDetailsView,
    PAY: api.OverviewView,
    f"{PAY}/waiting/<slug:reason>": api.WaitingView,
    f"{PAY}/allowances": api.AllowancesView,
    f"{PAY}/detail-changes": api.DetailChangesView,
    f"{PAY}/revocations": api.RevocationsView,
    f"{PAY}/volunteers": api.VolunteersView,
    f"{PAY}/staff": api.StaffListView,
    STAFF: statement_api.StaffPayView,
    f"{STAFF}/details": statement_api.StaffDetailsView,
    f"{STAFF}/hold": api.StaffHoldView,
    f"{STAFF}/unverifiable": api.UnverifiableView,
    f"{PAY}/overpaid": api.OverpaidView,
    f"{PAY}/ledger": api.LedgerView,
    f"{PAY}/next": api.NextBatchView,
    f"{PAY}/batches": api.BatchesView,
    f"{BATCH}/payments": api.PaymentsView,
    f"{BATCH}/download": api.DownloadView,
    f"{BATCH}/cancellation": api.CancellationView,
    f"{BATCH}/paid": api.PaidView,
    f"{BATCH}/result": api.ResultView,
    f"{PAY}/payments/<int:payment_id>": api.OutcomeView,
    f"{PAY}/closing": api.ClosingView,
    f"{PAY}/closing/teams": api.ShortTeamsView,
    SPEAKER: statement_api.SpeakerPayView,
    f"{SPEAKER}/details": statement_api.SpeakerDetailsView,
    f"{SPEAKER}/settlement": api.SettlementView,
}
