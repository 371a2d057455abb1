from rest_framework.views import APIView

from collector.api.pay import batches, closing, overview, statements

PAY = "campaigns/<slug:slug>/pay"
BATCH = f"{PAY}/batches/<int:number>"
SPEAKER = f"{PAY}/speakers/<any_uuid:speaker_id>"
TEAM = "campaigns/<slug:slug>/teams/<int:team_id>/pay"
ENDPOINTS: dict[str, type[APIView]] = {
    "speakers/<any_uuid:speaker_id>/pay": statements.OwnPayView,
    "speakers/<any_uuid:speaker_id>/pay/details": statements.OwnDetailsView,
    TEAM: statements.TeamPayView,
    f"{TEAM}/details": statements.TeamDetailsView,
    PAY: overview.OverviewView,
    f"{PAY}/waiting/<slug:reason>": overview.WaitingView,
    f"{PAY}/allowances": overview.AllowancesView,
    f"{PAY}/revocations": overview.RevocationsView,
    f"{PAY}/volunteers": overview.VolunteersView,
    f"{PAY}/ledger": overview.LedgerView,
    f"{PAY}/next": batches.NextBatchView,
    f"{PAY}/batches": batches.BatchesView,
    f"{BATCH}/payments": batches.PaymentsView,
    f"{BATCH}/download": batches.DownloadView,
    f"{BATCH}/paid": batches.PaidView,
    f"{BATCH}/result": batches.ResultView,
    f"{PAY}/payments/<int:payment_id>": batches.OutcomeView,
    f"{PAY}/closing": closing.ClosingView,
    f"{PAY}/closing/teams": closing.ShortTeamsView,
    SPEAKER: statements.SpeakerPayView,
    f"{SPEAKER}/details": statements.SpeakerDetailsView,
    f"{SPEAKER}/settlement": closing.SettlementView,
}
