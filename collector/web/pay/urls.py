from django.urls import include, path

from collector.web.pay import batch, closing, overview, own, statement, waiting

console = [
    path("", overview.overview, name="pay"),
    path("next/", batch.next_batch, name="pay-next"),
    path("batches/<int:number>/", batch.batch_page, name="pay-batch"),
    path("batches/<int:number>/download/", batch.download, name="pay-download"),
    path("batches/<int:number>/paid/", batch.mark_paid, name="pay-paid"),
    path("batches/<int:number>/result/", batch.result, name="pay-result"),
    path("payments/<int:pk>/", batch.mark_one, name="pay-payment"),
    path("waiting/<slug:reason>/", waiting.waiting, name="pay-waiting"),
    path("volunteers/", overview.volunteers, name="pay-volunteers"),
    path("ledger/", overview.ledger, name="pay-ledger"),
    path("closing/", closing.closing_page, name="pay-closing"),
    path("speakers/<int:pk>/", statement.of_speaker, name="pay-statement"),
    path("teams/<int:pk>/", statement.of_team, name="pay-team-statement"),
]
urlpatterns = [
    path("console/<slug:slug>/pay/", include(console)),
    path("pay/<str:token>/", own.own_page, name="pay-own"),
]
