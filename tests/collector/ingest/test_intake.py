"""Imported audio becomes rows once, passes the fast check, and stays clear of pay."""

import io
from decimal import Decimal

import numpy as np
import pytest

from collector.campaigns import capacity
from collector.campaigns.models import Speaker
from collector.checks import rule_changes
from collector.checks.models import Draft
from collector.console.progress import progress_of
from collector.core.refusals import Gone, Refusal
from collector.core.storage import store
from collector.ingest import originals
from collector.ingest.intake import queue_item
from collector.ingest.items import Item, Person
from collector.jobs import queue
from collector.jobs.models import Job
from collector.operations.audit import Audit
from collector.payouts import closing, details, holds
from collector.payouts.books import Books
from collector.privacy import deletion, withdrawal
from collector.recordings import merges
from collector.recordings.models import Recording, Source
from collector.releases.models import Voice
from collector.statistics import counts, takes
from qc.audio.decode import decode
from qc.rules import Rules
from tests.support.clips import speech, wav
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import export, metadata

pytestmark = pytest.mark.usefixtures("vad")
SHEET = """file_name,speaker,gender,Home State,district,split,text
a.wav,Asha,female,GOA,Panaji,test,first words
b.wav,Ravi,male,Atlantis,Pune,train,second words
"""


def samples(number, seconds=5):
    return decode(io.BytesIO(speech(number)), Rules())[: seconds * 16000]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "earlier").mkdir()
    (folder / "a.wav").write_bytes(wav(samples(1)))
    (folder / "b.wav").write_bytes(wav(samples(2)))
    (folder / "metadata.csv").write_text(SHEET)
    return folder


@pytest.fixture
def source(campaign):
    return campaign.sources.create(name="Earlier", licence="CC0-1.0", key="earlier")


def flags(recording):
    return dict(recording.flags.values_list("name", "holds"))


def test_a_collection_keeps_its_speakers_profiles_text_and_split(ingest, folder):
    (folder / "broken.wav").write_bytes(b"not audio")
    (folder / "metadata.csv").write_text(SHEET + "broken.wav,Ravi,male,Atlantis,Pune,train,lost\n")
    said = ingest(folder, "--basis", "Consent of 2019", "--domain", "news")
    for expected in ("Added 2 recording", "broken.wav: ", "district", '"Atlantis"'):
        assert expected in said
    source = Source.objects.get()
    assert (source.name, source.legal_basis) == ("earlier", "Consent of 2019")
    first = Recording.objects.get(speaker__imported_as=f"{source.pk}:Asha")
    assert (first.status, first.credited_ms, first.origin.domain) == ("accepted", 0, "news")
    assert first.speaker.answers == {"home_state": "goa", "district": "Panaji"}
    assert (first.draft.kind, first.draft.pieces) == ("imported", [[0, 5, "first words"]])
    assert Voice.objects.get(speaker=first.speaker).split == "test"
    assert list(Audit().faults()) == []


def test_ages_and_channels_reach_releases_and_statistics(ingest, folder, campaign, monkeypatch):
    monkeypatch.setattr("collector.releases.profiles.SMALLEST_GROUP", 1)
    sheet = "file,speaker,age,channel,text,mood\na,p,18-30,Village News,x,glad\nb,q,23,,y,sad\n"
    (folder / "metadata.csv").write_text(sheet)
    assert 'Not read, in metadata.csv: the column(s) "mood"' in ingest(folder)
    export(campaign, out := folder.with_name("out"))
    released = {(it["speaker_age_band"], it["video_channel"]) for it in metadata(out)}
    assert released == {("18-30", "Village News"), ("20-29", "")}
    counted = counts.count(campaign, takes.read(campaign.recordings.all()))
    assert (set(counted.rows["age_band"]), counted.whole.sums["years"]) == ({"18-30", "20-29"}, 23)


def test_a_dry_run_writes_nothing_and_foretells_the_real_one(ingest, folder, campaign):
    foretold = ingest(folder, "--dry-run", "--json")
    assert [*Source.objects.all(), *Speaker.objects.all(), *store().walk()] == []
    assert foretold | {"dry_run": False} == ingest(folder, "--json")


def test_no_later_run_brings_back_what_went_even_from_a_moved_folder(ingest, folder):
    ingest(folder)
    moved = folder.rename(folder.with_name("renamed"))
    assert ingest(moved, "--json")["already_there"] == 2
    asha = Speaker.objects.get(imported_as__endswith="Asha")
    withdrawal.withdraw(asha, Speaker.objects.all())
    assert asha.imported_as == f"withdrawn:{asha.pk}"
    (moved / "c.wav").write_bytes(wav(samples(3)))
    (moved / "metadata.csv").write_text(SHEET + "c.wav,Asha,female,GOA,Panaji,test,new words\n")
    assert ingest(moved, "--json")["erased"] == 2
    deletion.delete_take(Recording.objects.get())
    assert ingest(moved, "--json")["erased"] == 3
    assert (Source.objects.count(), Recording.objects.count()) == (1, 0)


def test_another_collection_with_the_same_names_is_another_source(ingest, folder, tmp_path):
    ingest(folder)
    (other := tmp_path / "elsewhere" / folder.name).mkdir(parents=True)
    (other / "a.wav").write_bytes(wav(samples(3)))
    assert ingest(other, "--json")["added"] == 1
    assert "under the licence CC0-1.0" in ingest(folder, "--licence", "MIT", fails=True)


def test_spans_share_one_decoding_and_a_short_one_is_not_held(ingest, tmp_path, monkeypatch):
    (tmp_path / "long.wav").write_bytes(wav(np.concatenate([samples(1), np.zeros(32000)])))
    (tmp_path / "wav.scp").write_text("r long.wav\n")
    (tmp_path / "segments").write_text("a r 1 1.9\nb r 2 4\nc r 5.5 99\nd r 50 51\n")
    (tmp_path / "utt2spk").write_text("a s\nb s\nc s\nd s\n")
    decodings, decode = tmp_path / ".decodings", originals.decode

    def counted(*arguments, **options):  # In a worker, so the count is kept in a file.
        with decodings.open("a") as file:
            file.write("x")
        return decode(*arguments, **options)

    monkeypatch.setattr(originals, "decode", counted)
    (problem,) = ingest(tmp_path, "--json")["problems"]
    assert "holds none of the file's 7 s" in problem["cause"]
    assert decodings.read_text() == "x"
    word, _, silence = found = list(Recording.objects.order_by("origin__key"))
    assert [each.duration_ms for each in found] == [900, 2000, 1500]
    assert (word.status, flags(word)["too_short"], silence.status) == ("accepted", False, "held")
    coordinator = make_staff(word.campaign, "coordinator")
    assert rule_changes.apply(word.campaign, {"min_voiced_s": 3}, coordinator).held == 0


def test_the_later_copy_is_held_and_the_take_keeps_its_credit(ingest, folder, app):
    take = app.send(wav(samples(1)))  # Still unchecked when its copy is imported.
    (folder / "b.wav").write_bytes(wav(samples(1)[1234:] * 0.7))
    ingest(folder)
    run_jobs()
    take.refresh_from_db()
    assert (take.status, take.credited_ms) == ("accepted", take.voiced_ms)
    assert [it.status for it in Recording.objects.exclude(source=None)] == ["held", "held"]


def test_copies_in_one_batch_are_found_and_a_shared_jingle_only_notes(ingest, tmp_path):
    sounds = {
        "a": samples(1),
        "b": samples(1)[1234:] * 0.7,
        "c": np.concatenate([samples(1), samples(2, 9), samples(3, 9)]),
    }
    for name, sound in sounds.items():
        (tmp_path / f"{name}.wav").write_bytes(wav(sound))
    ingest(tmp_path)
    found = [flags(each).get("duplicate") for each in Recording.objects.order_by("origin__key")]
    assert found == [None, True, False]


def test_a_queued_item_is_checked_slowly_without_limits_and_fitted(source, folder, campaign):
    campaign.rule_values = {"max_duration_s": 1, "max_bytes": 1000}
    campaign.save()
    pieces = [[-1, 2, "one\x00two", "Asha"], [7, 8, "late", "Ravi"], [8, 9, "later", "Ravi"]]
    item = Item("a", folder / "a.wav", pieces=pieces, turns=[[0, 99, "Asha"], [7, 9, "Ravi"]])
    recording = queue_item(source, item)
    assert queue_item(source, item) == recording
    assert Job.objects.get(kind="fast_check").lane == "slow"
    run_jobs()
    assert Recording.objects.get().status == "accepted"
    assert Draft.objects.get().pieces == [[0, 2, "one two", "0"], [4.999, 5, "late later", "1"]]
    assert list(recording.turns.values_list("start_s", "end_s", "label")) == [(0, 5, "0")]
    deletion.delete_take(recording)
    with pytest.raises(Gone):
        queue_item(source, item)


def test_a_take_goes_ahead_of_imports_in_the_deep_lane(ingest, folder, app):
    ingest(folder)
    take = app.send(speech(3))
    run_jobs()
    waiting = queue.due().filter(kind="deep_check").values_list("subject", flat=True)
    assert (len(waiting), waiting[0]) == (3, take.pk)


def test_an_imported_speaker_touches_nobodys_pay_or_place(source, folder, campaign, app):
    imported = queue_item(source, Item("a", folder / "a.wav", speaker=Person("Asha"))).speaker
    app.send(speech(2))
    run_jobs(["fast"])
    Job.objects.filter(kind="copy_search").delete()
    assert holds.UNCHECKED.find(Books(campaign)) == set()
    assert list(capacity.place_holders(campaign)) == list(Books(campaign).speakers) == [app.speaker]
    assert progress_of(campaign).total.speakers == 1
    for refused in (
        lambda: merges.merge(imported, app.speaker),
        lambda: merges.merge(app.speaker, imported),
        lambda: closing.settle_one(imported, Decimal(1), None),
        lambda: details.set_details(imported, "upi", "Asha", "asha@upi"),
    ):
        with pytest.raises(Refusal, match="mported"):
            refused()


def test_each_import_has_its_own_language(campaign, ingest, folder):
    assert "name no language, and are taken as English" in ingest(folder, "--dry-run")
    campaign.languages.create(code="bn", name="Bengali")
    assert "Use --language" in ingest(folder, fails=True)
    names = sorted(path.name for path in folder.iterdir() if path.suffix != ".csv")[:2]
    (folder / "metadata.csv").write_text(f"file,locale\n{names[0]},Bengali\n{names[1]},ta\n")
    assert "1 recording(s): “ta” is not one" in ingest(folder)
    assert "no language" not in ingest(folder, "--language", "english")
    assert [it.language for it in campaign.recordings.order_by("pk")] == ["bn", "en"]
