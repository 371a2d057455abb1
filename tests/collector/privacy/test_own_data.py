import io
import json
import zipfile

from django.core.files.base import ContentFile

from collector.core.storage import files, store
from collector.payouts.models import ErasedCopy
from collector.privacy import own_data


def download(app):
    response = app.client.get(f"{app.url}/data")
    with zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def audio_of(found):
    return [content for name, content in found.items() if name.startswith("audio/")]


def test_a_lost_or_damaged_original_is_named_in_a_whole_zip(app, either):
    lost, damaged, _ = (app.send(audio) for audio in (b"lost", b"damaged", b"whole"))
    assert own_data.GAPS not in download(app)
    files.delete(lost.original_name)
    files.save(damaged.original_name, ContentFile(b"dam"))
    found = download(app)
    assert audio_of(found) == [b"dam", b"whole"]
    assert len(json.loads(found["recordings.json"])) == 3
    assert found[own_data.GAPS].decode().splitlines() == [
        f"{lost.uuid}: {own_data.LOST}",
        f"{damaged.uuid}: {own_data.DAMAGED}",
    ]


def test_an_outage_half_way_is_not_called_a_loss(app, monkeypatch):
    first, *others = (app.send(audio) for audio in (b"first", b"second", b"third"))
    read = store().open

    def read_only_the_first(name):
        if name != first.original_name:
            raise TimeoutError
        return read(name)

    monkeypatch.setattr(store(), "open", read_only_the_first)
    found = download(app)
    assert audio_of(found) == [b"first"]
    assert found[own_data.GAPS].decode().splitlines() == [
        f"{take.uuid}: {own_data.UNREAD}" for take in others
    ]


def test_an_erased_copy_is_part_of_their_data(app, campaign):
    def noted():
        return json.loads(download(app)["profile.json"])[0]["erased_an_undecided_copy"]

    assert noted() is False
    ErasedCopy.objects.create(campaign=campaign, speaker=app.speaker)
    assert noted() is True
