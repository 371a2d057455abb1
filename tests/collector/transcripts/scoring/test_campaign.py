import json

import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile
from django.db.models import F

from collector.checks.models import Draft
from collector.cli.evaluate import command
from collector.recognisers import catalogue
from collector.recordings.models import Origin, Recording, public_id
from collector.transcripts.models import Transcript
from collector.transcripts.scoring import model_runs, reports
from collector.transcripts.scoring.models import Output, Score
from qc.speech import transcript as drafted
from qc.weights import ModelUnavailable
from tests.qc.models import whisper_model
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import make_speaker, make_take
from tests.support.transcripts import document, segment, verify

PAGE = "/console/trial/scores/"


@pytest.fixture
def takes(campaign, client):
    """The draft has one word of four wrong in each; the last has a personal segment."""
    boss, other = make_staff(campaign, "coordinator"), make_staff(campaign, "reviewer")
    client.force_login(boss)
    made = []
    for number, gender in enumerate(["female", "male", "male"]):
        secret = [segment(1, 900, 1000, "ninety nine", personal=True)] * (number == 2)
        draft = "a dog runs past" + " ninety nine" * len(secret)
        take = make_take(make_speaker(campaign, gender), 1 + number, draft)
        take.turns.create(model="a/voices", start_s=0, end_s=0.45, label="0")
        verify(take, other, boss, segment(0, 0, 900, "A dog runs fast."), *secret)
        made.append(take)
    return made


def upload(client, text, name="mine"):
    return client.post(
        f"{PAGE}file", {"file": ContentFile(text.encode(), "out.txt"), "name": name}, follow=True
    )


def lines(takes, text):
    return "".join(f"{public_id(take.pk)} {text}\n" for take in takes)


def wers(page):
    return [cell["wer"] for cell in page.context["figures"]["overall"]["scores"]]


def test_the_draft_and_its_turns_are_always_scored(client, takes):
    page = client.get(PAGE, {"by": "gender"})
    assert wers(page) == [0.25]
    # The machine gave all 6 s to one voice, of which 2.8 s were kept.
    assert page.context["figures"]["turns"]["der"] == pytest.approx(3.2 / 2.8)
    assert [(g["name"], g["clips"]) for g in page.context["groups"]] == [("Female", 1), ("Male", 2)]
    assert "<del>fast</del> <ins>past</ins>" in page.text
    assert f"/transcripts/{takes[0].uuid}/" in page.text
    assert "ninety" not in page.text


def test_clips_are_joined_and_systems_share_their_recordings(client, takes):
    one, _two, three = (public_id(take.pk) for take in takes)
    text = f"s1-{one}-0001 runs fast\ns1-{one}-0000 a dog\n{three} a dog runs fast ninety\nx y"
    page = upload(client, text, "whisper")
    assert wers(page) == [0.25, 0]
    for said in "Not kept: 1 ids", "no text for 1 of the 3", "drafted 2 of these":
        assert said in page.text
    assert "repeats audio" in upload(client, f"{one} a\ns1-{one}-0000 a").text
    assert "already a system" in upload(client, text, "whisper").text


def test_a_gold_set_narrows_the_clips(client, campaign, takes):
    gold = campaign.gold_sets.create(name="g", seed=1, size=1, by=[], minimum=0)
    gold.clips.create(recording=takes[1])
    assert client.get(PAGE, {"gold": "g"}).context["figures"]["overall"]["clips"] == 1


def test_only_a_changed_transcript_is_counted_again(client, takes):
    client.get(PAGE)
    Score.objects.update(counts=[4, 3, 16, 1])  # Only counting again would put these right.
    new = document(segment(0, 0, 900, "a dog runs past"))
    Transcript.objects.filter(pk=takes[0].pk).update(document=new, version=F("version") + 1)
    assert wers(client.get(PAGE)) == [6 / 12]


def test_a_worker_counts_a_large_campaign_and_withdrawn_words_go_at_once(
    client, takes, monkeypatch
):
    monkeypatch.setattr(reports, "AT_ONCE_CLIPS", 1)
    assert "Counting." in upload(client, lines(takes[:1], "zebra") + lines(takes[1:], "a")).text
    run_jobs(["slow"])
    assert "zebra" in client.get(PAGE).text
    takes[0].delete()
    assert Output.objects.count() == 2
    assert "zebra" not in client.get(PAGE).text
    run_jobs(["slow"])
    assert wers(client.get(PAGE)) == [0.25, 0.75]


@pytest.mark.parametrize("model", ["../model", "~/model", "collector/core", "trained-9", ""])
def test_the_page_takes_no_relative_path(client, campaign, model):
    client.force_login(make_staff(campaign, "coordinator"))
    assert "Give a hub name" in client.post(f"{PAGE}model", {"model": model}, follow=True).text


def test_the_page_takes_a_folder_only_if_it_holds_a_model(client, campaign, tmp_path):
    client.force_login(make_staff(campaign, "coordinator"))
    assert "Cannot use" in client.post(f"{PAGE}model", {"model": tmp_path}, follow=True).text
    assert not campaign.systems.filter(kind="model").exists()
    for name in ("model.bin", "tokenizer.json"):
        (tmp_path / name).touch()
    (tmp_path / "config.json").write_text('{"model_type": "whisper", "suppress_ids": []}')
    told = client.post(f"{PAGE}model", {"model": tmp_path}, follow=True).text
    assert "is scored once it has heard" in told
    assert campaign.systems.get(kind="model").model == str(tmp_path)


def test_the_page_lists_the_ids_in_a_file_that_it_takes_back(client, takes):
    assert f"{PAGE}clips.csv" in client.get(PAGE).text
    header, *rows = client.get(f"{PAGE}clips.csv").text.splitlines()
    assert [row.split(",")[0] for row in rows] == [public_id(take.pk) for take in takes]
    assert client.get(rows[0].split(",")[1]).status_code == 200
    filled = "\n".join([header, *(row + "a dog runs fast" for row in rows)])
    client.post(f"{PAGE}file", {"file": ContentFile(filled.encode(), "clips.csv")})
    assert wers(client.get(PAGE)) == [0.25, 0]


def test_a_model_is_heard_in_batches_and_resumes(client, campaign, takes, monkeypatch):
    heard = []

    def hear(_campaign, _model, clips, _beat, _is_first):
        heard.append(clips)
        if len(heard) == 2:
            raise ModelUnavailable("The hub is away.")
        return dict.fromkeys(clips, model_runs.Heard("a dog"))

    monkeypatch.setattr(catalogue, "check", lambda *_: None)
    monkeypatch.setattr(model_runs, "BATCH", 2)
    monkeypatch.setattr(model_runs, "transcribe", hear)
    client.post(f"{PAGE}model", {"model": "lab/model"})
    run_jobs(["deep"])
    run_jobs(["deep"])
    assert "The hub is away." in client.get(PAGE).text
    pk = campaign.systems.last().pk
    client.post(f"{PAGE}change", {"retry": pk})
    run_jobs(["deep"])
    assert list(map(len, heard)) == [2, 1, 1]
    assert wers(client.get(PAGE)) == [0.25, 0.5]
    assert wers(client.post(f"{PAGE}change", {"remove": pk}, follow=True)) == [0.25]


def test_the_command_scores_a_file_and_a_real_model(takes, tmp_path, monkeypatch):
    monkeypatch.setattr("collector.cli.database.open_database", lambda: None)
    (path := tmp_path / "out.txt").write_text(lines(takes[:1], "a dog"))
    Transcript.objects.exclude(pk=takes[0].pk).update(state="returned")
    options = ["--campaign", "trial", "--hypothesis", str(path), "--by", "duration"]
    done = CliRunner().invoke(command, [*options, "--model", whisper_model(), "--json"])
    draft, file, model = json.loads(done.stdout)["overall"]["scores"]
    assert (draft["wer"], file["wer"]) == (0.25, 0.5)
    assert model["wer"] >= 0.75  # The audio is noise.
    speeds = [each["real_time_factor"] for each in json.loads(done.stdout)["systems"]]
    assert speeds[:2] == [None, None]
    assert speeds[2] > 0
    assert "Q1: 1.0 to 1.0 s" in CliRunner().invoke(command, options).stdout
    assert "takes one of" in CliRunner().invoke(command, [*options, "--by", "shoes"]).stderr


def evaluate(monkeypatch, *options):
    monkeypatch.setattr("collector.cli.database.open_database", lambda: None)
    return CliRunner().invoke(command, ["--campaign", "trial", *map(str, options)])


def answering(monkeypatch, answer):
    """Stand in for every recogniser. `answer` gives a recording's (text, fault), or None."""

    def transcribe(_campaign, name, recordings, _clips, _progress):
        return [
            said and drafted.Transcript(said[0], [], None, None, name, fault=said[1])
            for said in map(answer, recordings)
        ]

    monkeypatch.setattr(catalogue, "transcribe", transcribe)
    monkeypatch.setattr(catalogue, "check", lambda *_: None)


def test_a_rejected_recording_leaves_the_scores_and_returns_if_that_is_undone(client, takes):
    def clips():
        return client.get(PAGE).context["figures"]["overall"]["clips"]

    assert clips() == 3
    Recording.objects.filter(pk=takes[0].pk).update(status="rejected")
    assert clips() == 2
    assert str(takes[0].uuid) not in client.get(PAGE).text
    Recording.objects.filter(pk=takes[0].pk).update(status="accepted")
    assert clips() == 3


def test_each_normaliser_has_its_own_counts(client, takes):
    new = document(segment(0, 0, 900, "twenty one colours"))
    Transcript.objects.filter(pk=takes[0].pk).update(document=new)
    assert wers(upload(client, lines(takes[:1], "21 colors")))[1] == 1
    assert wers(client.get(PAGE, {"normaliser": "whisper-english"}))[1] == 0
    assert wers(client.get(PAGE))[1] == 1
    assert client.get(PAGE, {"normaliser": "mine"}).status_code == 404


def test_imported_text_is_a_reference_by_its_own_ids_and_split(
    client, campaign, takes, tmp_path, monkeypatch
):
    for split in "train", "test":
        take = make_take(speaker := make_speaker(campaign), 1, f"the {split} cat sat")
        Draft.objects.filter(recording=take).update(kind="imported")
        Origin.objects.create(recording=take, key=f"clips/{split}_1.wav", has_text=True)
        campaign.voices.create(speaker=speaker, split=split)
    written = "id,text\ntrain_1,the train cat sat\ntest_1,the cat sat\n"
    (path := tmp_path / "out.csv").write_text(written)

    def wer(*options):
        done = evaluate(monkeypatch, "--hypothesis", path, "--json", "--against", *options)
        return json.loads(done.stdout)["overall"]["scores"][0]["wer"]

    assert wer("imported") == 1 / 8
    assert wer("imported", "--split", "test") == 1 / 4
    assert wer("imported", "--split", "train") == 0
    refused = evaluate(monkeypatch, "--hypothesis", path, "--against", "captions")
    assert "no captions. There is text of this kind: verified, imported" in refused.stderr
    assert "Give a --model" in evaluate(monkeypatch, "--against", "imported").stderr
    page = upload(client, written)
    assert wers(page) == [0.25]
    assert "mine has no text for any of these clips" in page.text
    page = client.get(PAGE, {"against": "imported", "split": "test"})
    assert wers(page) == [1 / 4]
    assert "<del>test</del>" in page.text


def test_a_trained_model_is_offered_timed_and_known_to_have_learnt_from_clips(
    client, campaign, takes, monkeypatch
):
    model = campaign.trained_models.create(number=1, language="en", state="ready")
    model.examples.create(recording=takes[0])
    answers = {takes[0]: ("a dog runs fast", ""), takes[1]: ("", "loop"), takes[2]: None}
    answering(monkeypatch, answers.get)
    assert '<option value="trained-1">' in client.get(PAGE).text
    client.post(f"{PAGE}model", {"model": "trained-1"})
    run_jobs(["deep"])
    page, done = client.get(PAGE), evaluate(monkeypatch, "--model", "trained-1")
    assert wers(page) == [0.25, 0.5]
    for said in "learnt from 1 of these", "wrong script for 1 of", "For 1, the consent does not":
        assert said in page.text
        assert said in done.stderr
    assert "Real-time factor" in page.text
    assert "Real-time factor of trained-1" in done.stdout
    campaign.voices.create(speaker=takes[1].speaker, split="test")
    assert "learnt from" not in client.get(PAGE, {"split": "test"}).text
    assert Output.objects.count() == 3  # What its consent bars is not asked for again.
