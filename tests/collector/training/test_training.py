"""Training, using, recalling and deleting a model, with the smallest Whisper."""

import io
import json
import tarfile
import time
from unittest import mock

import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile

from collector.checks import drafting
from collector.checks.models import Draft
from collector.cli.main import main
from collector.core.refusals import Conflict, Refusal
from collector.core.storage import files, store
from collector.ingest.relicensing import correct_licence
from collector.jobs import background, queue
from collector.jobs.models import Job
from collector.jobs.runner import run_job
from collector.operations.inventory import OWNERS
from collector.privacy.deletion import delete_take
from collector.recognisers import catalogue
from collector.recognisers.models import TrainedModel
from collector.recordings import decisions
from collector.training import lifecycle, running, scores
from qc.audio.samples import Clip
from qc.speech.transcript import Transcript
from qc.training.frozen import Frozen
from tests.qc.models import sentence_model, train_extra, whisper_model
from tests.qc.tiny_models import write_whisper
from tests.support.factories import make_staff, run_jobs, set_language
from tests.support.releases import licensed, make_speaker, make_video
from tests.support.training import opening, opening_words, spoken_take
from tests.support.transcripts import assign, change, document, segment

PAGE = "/console/trial/transcripts/train/"


@pytest.fixture
def boss(campaign, client, settings, monkeypatch):
    train_extra()
    settings.WHISPER_MODEL = whisper_model()
    monkeypatch.setattr("qc.training.head_trainer.MOST_EPOCHS", 2)
    # At its usual priority the work would wait for every other test.
    monkeypatch.setattr(background, "_thread", lambda _nice, thread=background._thread: thread(0))
    client.force_login(user := make_staff(licensed(campaign), "coordinator"))
    return user


@pytest.fixture
def takes(campaign, boss):
    return [spoken_take(make_speaker(campaign), number, imported=True) for number in (1, 2)]


def run_all():
    while queue.due().exists():
        run_jobs(Job.LANES)
    assert not Job.objects.exclude(error="").values_list("error")


def started(campaign, **options):
    return lifecycle.start(campaign, None, whisper_model(), **{"is_full": False} | options)


def trained(campaign):
    model = started(campaign)
    run_all()
    model.refresh_from_db()
    assert model.state == "ready"
    return model


def stored():
    return sorted(file.name.split("/", 2)[2] for file in store().walk("recognisers"))


def test_using_a_model_drafts_again_all_that_nobody_edited(
    campaign, boss, takes, client, monkeypatch
):
    sentence_model()
    monkeypatch.setattr("qc.training.head_trainer.MOST_EPOCHS", 80)
    set_language(campaign, "kok")  # Its people write it in another script than Batao expects.
    opened, edited = (spoken_take(make_speaker(campaign), 1) for _ in range(2))
    assign(opened, boss)
    change(assign(edited, boss), boss, "edit", document(segment(0, 0, 3000, "mine")))
    opened.flags.create(name="repetitive", evidence={}, holds=False)
    opened.flags.create(name="wrong_language", evidence={}, holds=False)
    assert "fixed in train, 2 of them for the first time" in client.get(PAGE).text
    for _twice in range(2):
        client.post(PAGE)
    run_all()
    model = TrainedModel.objects.get()
    assert set(catalogue.learnt_from(campaign, "trained-1")) == {take.pk for take in takes}
    assert (stored(), model.scores) == (["model.tar"], None)
    assert not model.examples.exclude(texts=[])

    client.post(f"{PAGE}1/change", {"action": "use"})
    run_all()
    draft = Draft.objects.get(pk=opened.pk)
    assert (draft.model, draft.text) == ("trained-1", opening_words(1).lower())
    assert [word[2] for word in draft.words] == draft.text.split()
    assert all(0 <= a < b <= 3 and 0 < sure <= 1 for a, b, _word, sure in draft.words)
    assert [flag.name for flag in opened.flags.all()] == ["wrong_language"]
    assert Draft.objects.get(pk=edited.pk).text == "wrong words"
    assert not drafting.discard_if_faulty(opened)

    sent = client.get(f"{PAGE}1/download")
    with tarfile.open(fileobj=io.BytesIO(b"".join(sent.streaming_content))) as tar:
        assert json.load(tar.extractfile("trained-1/training.json"))["learnt"]["speakers"] == 2
    with pytest.raises(Conflict, match="in use"):
        lifecycle.delete(model, boss)
    campaign.recogniser = ""
    campaign.save()
    lifecycle.delete(model, boss)
    run_all()
    assert stored() == []
    assert client.get(f"{PAGE}1/download").status_code == 410
    assert started(campaign).name == "trained-2"


@pytest.mark.parametrize("cause", ["erased", "objected to", "marked personal", "relicensed"])
def test_a_recall_bars_the_download_until_it_is_trained_again(campaign, boss, takes, client, cause):
    take = takes[0]
    if cause == "relicensed":
        take.source = make_video(campaign, "abc", [[0, 2, "x", "0"]], licence="CC0").source
        take.consent = None
        take.save()
    trained(campaign)
    delete_take(spoken_take(take.speaker, 3))
    assert client.head(f"{PAGE}1/download").status_code == 200
    if cause == "erased":
        delete_take(take)
    elif cause == "objected to":
        decisions.decide(campaign, [take], boss, "reject", "personal")
        decisions.undo(campaign, take, boss)
    elif cause == "marked personal":
        marked = document(segment(0, 0, 2000, "I can"), segment(1, 2000, 3000, "x", personal=True))
        change(assign(take, boss), boss, "submit", marked)
    else:
        correct_licence(take.source, "CC BY-NC 4.0", boss, with_alike=False)
    assert client.get(f"{PAGE}1/download").status_code == 410
    assert "cannot be downloaded" in client.get(PAGE).text
    assert trained(campaign).is_downloadable


def interrupted(campaign, monkeypatch):
    """Runs a model until its first checkpoint, when it gives way to a take's check."""
    monkeypatch.setattr(running, "SHORTEST_TURN_S", 0)
    monkeypatch.setattr(running, "OVERHEAD", 1e9)
    monkeypatch.setattr(running, "_learn_a_while", lambda learner, beat: learner.step())
    model = started(campaign)
    waiting = Job.objects.create(kind="deep_check", subject=0, lane="deep")
    while "work/checkpoint" not in stored():
        run_job(lifecycle.jobs_of(model).get().pk)
    waiting.delete()
    return model


def test_it_gives_way_to_takes_and_goes_on_from_what_it_stored(campaign, takes, monkeypatch):
    with mock.patch.object(Frozen, "encode", autospec=True, side_effect=Frozen.encode) as encode:
        model = interrupted(campaign, monkeypatch)
        owned = {file.name for owner in OWNERS for _row, file in owner.owned()}
        assert {file.name for file in store().walk("recognisers")} <= owned
        run_all()
    assert encode.call_count == len(takes)
    model.refresh_from_db()
    heads = [catalogue.model_files.unpacked(each) for each in (model, trained(campaign))]
    assert len({(folder / "head.safetensors").read_bytes() for folder in heads}) == 1


@pytest.mark.parametrize("how", ["recalled", "stopped"])
def test_ending_a_run_erases_its_features(campaign, boss, takes, monkeypatch, how):
    model = interrupted(campaign, monkeypatch)
    assert len(stored()) == 3
    delete_take(takes[0]) if how == "recalled" else lifecycle.stop(model, boss)
    run_jobs(["fast"])
    assert stored() == []
    run_all()
    model.refresh_from_db()
    assert (model.state, how in model.error, stored()) == ("failed", True, [])
    assert not model.examples.exists()


def test_the_command_says_what_it_fixes_and_scores_beside_the_current_one(
    campaign, takes, tmp_path
):
    spoken_take(make_speaker(campaign), 3, imported=True)
    with mock.patch.multiple("collector.cli.train", open_database=int, LOOK_EVERY_S=999):
        other = CliRunner().invoke(main, ["train", "trial", "--language", "ml"])
        done = CliRunner().invoke(main, ["train", "trial", "--out", str(tmp_path / "out")])
    assert "not one of this campaign's languages" in other.output
    assert done.exit_code == 0, done.output
    assert done.output.index("fixed in train, 2 of them") < done.output.index("is ready")
    assert "by 1 held-out speaker(s)" in done.output
    new, current = TrainedModel.objects.get().scores["recognisers"]
    assert (new["name"], current["name"]) == ("trained-1", whisper_model())
    assert current["cer"] < new["cer"]
    assert (tmp_path / "out/head.safetensors").is_file()


def test_a_whole_whisper_is_trained_the_same_way(campaign, takes, tmp_path):
    model = lifecycle.start(campaign, None, str(write_whisper(tmp_path / "secret")), is_full=True)
    run_all()
    model.refresh_from_db()
    folder = catalogue.model_files.unpacked(model)
    assert (folder / "model.bin").is_file()
    assert (folder / "transformers/model.safetensors").is_file()
    assert str(tmp_path) not in (folder / "training.json").read_text()


def test_it_names_what_is_missing(campaign, boss, client, monkeypatch):
    assert "nothing to learn from" in client.post(PAGE, follow=True).text
    assert not TrainedModel.objects.exists()
    spoken_take(make_speaker(campaign), 1, imported=True)
    monkeypatch.setattr("qc.training.frozen.find_spec", lambda name: None)
    client.post(PAGE)
    run_jobs(["deep"])
    assert "needs the extra `train`" in client.get(PAGE).text
    assert not campaign.voices.exists()


def test_it_uses_nothing_that_a_run_from_before_a_restore_left_under_its_number(campaign, takes):
    model = started(campaign)
    for name in (model.checkpoint_name, f"{model.work_folder}/features-{takes[0].pk}"):
        files.save(name, ContentFile(b"of other audio"))
    run_all()
    assert TrainedModel.objects.get().state == "ready"


def test_a_model_is_chosen_only_by_its_own_name_and_for_its_own_language(campaign):
    campaign.trained_models.create(number=1, language="hi", state="ready")
    with pytest.raises(Refusal, match="another language"):
        catalogue.check(campaign, "trained-1")
    set_language(campaign, "hi-Latn")
    with pytest.raises(Refusal, match="has no model trained-01"):
        catalogue.check(campaign, "trained-01")
    catalogue.check(campaign, "trained-1")
    lifecycle.use(TrainedModel.objects.get(), None)


def test_a_servers_speed_includes_the_wait_for_it(campaign):
    def answer(_campaign, _name, recordings, *_rest):
        time.sleep(0.05)
        return [Transcript("words", [], None, None, "server") for _each in recordings]

    sample = scores.Sample(None, Clip(opening(1), []), "words")
    with mock.patch.object(catalogue, "transcribe", answer):
        tally = scores._tally(TrainedModel(campaign=campaign), "server", [sample], int)
    assert tally.figures()["speed"] <= 3 / 0.05
