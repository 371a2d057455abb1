from django.core.files.base import ContentFile

from collector.checks.models import Draft
from collector.core.storage import files
from tests.support.releases import licensed, make_speaker, make_take


def test_a_model_is_started_once_stopped_downloaded_and_deleted(script, campaign):
    assert script.post("models", 400)["code"] == "empty"
    make_take(make_speaker(licensed(campaign)), text="some words")
    Draft.objects.update(kind="imported")
    assert script.post("models")["state"] == "training"
    assert script.post("models", 200)["number"] == 1
    assert script.post("models", 409, key="another")["code"] == "training"
    assert script.post("models/1/use", 409)["code"] == "unready"
    assert script.get("models/1/download", 410)["code"] == "unready"
    assert script.post("models/1/stop", 200)["state"] == "failed"

    campaign.trained_models.update(state="ready")
    files.save(campaign.trained_models.get().stored_name, ContentFile(b"weights"))
    assert script.client.get(f"{script.root}/models/1/download").getvalue() == b"weights"
    script.send("delete", "models/1", status=204)
    assert script.get("models")["count"] == 0
