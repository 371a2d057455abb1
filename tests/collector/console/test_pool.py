import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from tests.support.factories import run_jobs

pytestmark = pytest.mark.usefixtures("coordinator")
ADD = "/console/trial/settings/pool/"


def pictures():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as folder:
        for colour in ("red", "blue"):
            with folder.open(f"{colour}.jpg", "w") as file:
                Image.new("RGB", (400, 300), colour).save(file, "JPEG")
        folder.writestr("<broken>.jpg", "no picture")
    return SimpleUploadedFile("Our pictures.ZIP", archive.getvalue())


def test_a_zip_and_captions_are_imported_in_the_background(client, campaign, settings):
    captions = SimpleUploadedFile("c.csv", b"Image;Caption\nred.jpg;A red dog runs.\n")
    assert (
        "waiting to be"
        in client.post(ADD, {"source": pictures(), "captions": captions}, follow=True).text
    )
    run_jobs()
    page = client.get(ADD).text
    assert "2 added, 1 without captions, 1 left out." in page
    assert "&lt;broken&gt;.jpg" in page
    assert campaign.pool.get(stimulus__name="red.jpg").stimulus.captions == ["A red dog runs."]
    assert not [path for path in (settings.MEDIA_ROOT / "imports").rglob("*") if path.is_file()]


def test_an_unusable_upload_is_explained_by_its_own_name(client, campaign):
    client.post(ADD, {"source": SimpleUploadedFile("photos.rar", b"Rar!")})
    run_jobs()
    assert campaign.imports.get().outcome.startswith("Nothing was added. photos.rar is not")


def test_a_reported_picture_is_found_and_retired(client, campaign, app):
    stimulus = app.offered()[0]
    app.post("reports", stimulus=stimulus)
    [entry] = client.get("/console/trial/pool/?view=reported").context["page"]
    client.post(f"/console/trial/pool/{entry.pk}/retire")
    assert campaign.pool.get(retired=True).stimulus_id == stimulus
    client.post(f"/console/trial/pool/{entry.pk}/retire", {"restore": ""})
    assert not campaign.pool.filter(retired=True).exists()
