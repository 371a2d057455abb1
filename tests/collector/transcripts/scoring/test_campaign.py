import json

import pytest
from click.testing import CliRunner
from django.core.files.base import ContentFile
from django.db.models import F

from collector.cli.evaluate import command
from collector.recordings.models import public_id
from collector.transcripts.models import Transcript
from collector.transcripts.scoring import reports, systems
from collector.transcripts.scoring.models import Output, Score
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
    before = set(Score.objects.values_list("pk", flat=True))
    new = document(segment(0, 0, 900, "a dog runs past"))
    Transcript.objects.filter(pk=takes[0].pk).update(document=new, version=F("version") + 1)
    assert wers(client.get(PAGE)) == [2 / 12]
    assert Score.objects.filter(pk__in=before).count() == 2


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


@pytest.mark.parametrize("model", ["/srv/model", "../model", "~/model", "collector/core", ""])
def test_the_page_takes_no_path(client, campaign, model):
    client.force_login(make_staff(campaign, "coordinator"))
    assert "Give a hub name" in client.post(f"{PAGE}model", {"model": model}, follow=True).text


def test_a_model_is_heard_in_batches_and_resumes(client, campaign, takes, monkeypatch):
    heard = []

    def hear(_campaign, _model, pks, _beat):
        heard.append(pks)
        if len(heard) == 2:
            raise ModelUnavailable("The hub is away.")
        return dict.fromkeys(pks, "a dog")

    monkeypatch.setattr(systems, "BATCH", 2)
    monkeypatch.setattr(systems, "transcribe_recordings", hear)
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
    assert "Q1: 1.0 to 1.0 s" in CliRunner().invoke(command, options).stdout
    assert "takes one of" in CliRunner().invoke(command, [*options, "--by", "shoes"]).stderr
