from rest_framework.views import APIView

from collector.api.review import agreement, queue, recordings, verdicts

REVIEW = "campaigns/<slug:slug>/review"
RECORDING = f"{REVIEW}/recordings/<any_uuid:uuid>"
ENDPOINTS: dict[str, type[APIView]] = {
    f"{REVIEW}/claims": queue.ClaimsView,
    f"{REVIEW}/passes": queue.PassesView,
    f"{REVIEW}/decisions": verdicts.DecisionsView,
    f"{REVIEW}/recordings": recordings.ListView,
    RECORDING: recordings.CaseView,
    f"{RECORDING}/pass": queue.PassView,
    f"{RECORDING}/audio": recordings.AudioView,
    f"{RECORDING}/second-opinion": verdicts.SecondOpinionView,
    f"{RECORDING}/undo": verdicts.UndoView,
    f"{REVIEW}/agreement": agreement.AgreementView,
    f"{REVIEW}/disagreements": agreement.DisagreementsView,
}
