import json
import random
from itertools import pairwise

import pytest
from django.core.files.base import ContentFile

from collector.checks.models import Draft
from collector.corpus.texts import IN_STATE, texts_of
from collector.recognisers import catalogue
from collector.recordings.models import Recording, public_id
from collector.transcripts import batches, editing, gold_clips, gold_sets
from collector.transcripts.gold_clips import Passage
from collector.transcripts.models import GoldSet
from collector.transcripts.scoring import systems
from qc.speech.transcript import Transcript
from tests.support.factories import make_staff, run_jobs
from tests.support.releases import (
    export,
    json_lines,
    licensed,
    make_speaker,
    make_take,
    samples_in,
    source_samples,
)
from tests.support.transcripts import change, document, segment, verify

SCORES = "/console/trial/scores/"
SAID = [segment(0, 5000, 9000, "two dogs run"), segment(1, 15_500, 19_000, "four cats")]


@pytest.fixture
def people(campaign, client):
    boss, other = make_staff(licensed(campaign), "coordinator"), make_staff(campaign, "reviewer")
    client.force_login(boss)
    return other, boss


@pytest.fixture
def talk(campaign, people):
    """Twenty seconds, of which a gold set holds the second five and the last."""
    words = ["one bird", "two dogs ran", "three fish", "four cats"]
    pieces = [[5 * n + 0.5, 5 * n + 4, text] for n, text in enumerate(words)]
    take = make_take(make_speaker(campaign), 20, pieces=pieces)
    gold = campaign.gold_sets.create(name="g", seed=1, size=2, by=[], minimum=0, clip_s=5)
    for start in 5000, 15_000:
        gold.clips.create(recording=take, start_ms=start, end_ms=start + 5000)
    return take


def verify_parts(take, people, *segments, gold="g"):
    gold = take.campaign.gold_sets.get(name=gold)
    batches.hand_out(take.campaign, None, people[:1], 1, batches.RECORDINGS, gold=gold)
    editing.begin(transcript := take.campaign.transcripts.get())
    change(transcript, people[0], "submit", document(*segments))
    return change(transcript, people[1], "approve")


def manifest(campaign, folder, form="whole", **choice):
    export(campaign, folder, "nemo", form, gold="g", **choice)
    return json_lines(folder / "test_manifest.json")


def placed(rows):
    return [(it["recording_start_s"], it["duration"], it["text"], it["text_state"]) for it in rows]


def test_clips_tile_a_recording_end_in_pauses_and_pass_over_silence():
    chance, speech, at = random.Random(1), [], 0.0
    while at < 295:
        speech.append([at, at := at + chance.uniform(1, 4)])
        at += 0.4
    clips = gold_clips.cut(1, 300_000, speech, 30)
    assert (len(clips), clips[0].start_ms, clips[-1].end_ms) == (10, 0, 300_000)
    for before, after in pairwise(clips):
        assert before.end_ms == after.start_ms
        assert not any(start < before.end_ms / 1000 < end for start, end in speech)
    assert gold_clips.cut(1, 90_000, [[61, 89]], 30) == [Passage(1, 60_000, 90_000)]
    assert gold_clips.cut(1, 44_000, speech, 30) == [Passage(1)]


def test_the_form_draws_clips_and_a_rejected_recordings_clips_leave(client, campaign, people):
    long, short = (make_take(make_speaker(campaign), seconds) for seconds in (20, 6))
    url = "/console/trial/transcripts/gold/"
    asked = {"name": "g", "size": 5, "clip_s": 5, "minimum": 0, "seed": 1}
    assert "Only 5 clips" in client.post(url, asked | {"size": 6}, follow=True).text
    assert "5 clips come from 2 recordings" in client.post(url, asked).text
    page = client.post(url, asked | {"draw": ""}, follow=True)
    assert gold_clips.drawn(gold := campaign.gold_sets.get()) == [
        *(Passage(long.pk, start, start + 5000) for start in range(0, 20_000, 5000)),
        Passage(short.pk),
    ]
    assert page.context["counts"] == {"held": 5, "verified": 0}
    Recording.objects.filter(pk=long.pk).update(status="rejected")
    assert client.get(f"{url}{gold.pk}/").context["counts"]["held"] == 1
    assert list(gold_sets.recordings_of(gold)) == [short]
    fewer = GoldSet(campaign=campaign, size=1, seed=1, by=[], minimum=0, clip_s=5)
    assert gold_sets.sample(fewer).pks == [short.pk]


def test_verified_parts_are_never_the_text_of_the_whole(campaign, people, talk):
    verify_parts(talk, people, *SAID)
    text = texts_of([talk.pk])[talk.pk]
    assert (text.state, text.text) == ("machine draft", talk.draft.text)
    assert [state for state, q in IN_STATE.items() if campaign.recordings.filter(q)] == [text.state]


def test_a_gold_release_holds_the_clips_and_its_output_is_scored_by_their_ids(
    client, campaign, people, talk, tmp_path
):
    drafted = manifest(campaign, tmp_path / "1")
    assert placed(drafted)[0] == (5, 5, "two dogs ran", "machine draft")
    verify_parts(talk, people, *SAID)
    rows = manifest(campaign, tmp_path / "2", transcript="verified")
    assert placed(rows) == [(5, 5, "two dogs run", "verified"), (15, 5, "four cats", "verified")]
    audio = samples_in((tmp_path / "2" / rows[0]["audio_filepath"]).read_bytes())
    assert audio == source_samples(talk)[5 * 32_000 : 10 * 32_000]
    assert campaign.releases.last().duration_ms == 10_000
    chunks = manifest(campaign, tmp_path / "3", "chunks")
    assert [row[:2] for row in placed(chunks)] == [(5, 4), (15.5, 3.5)]

    def wers(name, text):
        client.post(f"{SCORES}file", {"file": ContentFile(text.encode(), f"{name}.txt")})
        asked = {"gold": "g", "by": "duration", "system": campaign.systems.get(name=name).pk}
        overall = client.get(SCORES, asked).context["figures"]["overall"]
        return overall and (overall["clips"], [cell["wer"] for cell in overall["scores"]])

    first, second, whole = rows[0]["id"], rows[1]["id"], rows[0]["recording"]
    assert wers("ids", f"{first} two dogs run\n{second} for bats") == (2, [0.2, 0.4])
    listed = client.get(f"{SCORES}clips.csv", {"gold": "g"}).text.splitlines()[1:]
    first, second = (row.split(",")[0] for row in listed)
    assert wers("listed", f"{first} two dogs run\n{second} for bats") == (2, [0.2, 0.4])
    predicted = (json.dumps(row | {"pred_text": row["text"]}) for row in chunks)
    assert wers("chunks", "\n".join(predicted)) == (2, [0.2, 0])
    assert wers("stm", f"{whole} 1 a 0.0 4.0 one\n{whole} 1 a 5.0 9.0 two dogs run")[1][1] == 0.4
    assert wers("untimed", f"{whole} one bird two dogs run three fish four cats") == (2, [0.2])


def test_only_clips_that_are_verified_count_as_such(client, campaign, people, talk, tmp_path):
    earlier = campaign.gold_sets.create(name="earlier", seed=1, size=1, by=[], minimum=0, clip_s=5)
    earlier.clips.create(recording=talk, start_ms=5000, end_ms=10_000)
    verify_parts(talk, people, SAID[0], gold="earlier")
    assert client.get(SCORES, {"gold": "g"}).context["figures"]["overall"]["clips"] == 1
    assert [row[3] for row in placed(manifest(campaign, tmp_path / "1"))] == ["verified", "none"]
    assert len(manifest(campaign, tmp_path / "2", transcript="verified")) == 1


def test_clips_are_fitted_to_a_transcript_of_the_whole_and_a_model_hears_only_them(
    client, campaign, people, talk, tmp_path, monkeypatch
):
    rows = [(0, 4000, "one bird"), (4500, 10_500, "two dogs run"), (11_000, 15_500, "three fish")]
    verify(talk, *people, *(segment(n + 2, *row) for n, row in enumerate(rows)), SAID[1])
    assert [row[:3] for row in placed(manifest(campaign, tmp_path / "1"))] == [
        (4.5, 6, "two dogs run"),
        (15.5, 4.5, "four cats"),
    ]
    by_length = {6: "two dogs run", 4.5: "four"}

    def transcribe(_campaign, name, _recordings, clips, _progress):
        heard = (by_length.get(len(clip.samples) / 16_000, "") for clip in clips)
        return [Transcript(text, [], None, None, name) for text in heard]

    monkeypatch.setattr(catalogue, "check", lambda *_: None)
    monkeypatch.setattr(catalogue, "transcribe", transcribe)
    client.post(f"{SCORES}model", {"model": "openai/whisper-small", "gold": "g"})
    run_jobs(["deep"])
    page = client.get(SCORES, {"gold": "g"})
    assert page.context["figures"]["overall"]["scores"][1]["wer"] == 0.2
    assert "0:15 to 0:20" in page.text


def test_a_short_line_over_a_mark_loses_the_marked_words(client, campaign, people, talk):
    rows = [(0, 2000, "my name is"), (2000, 3000, "Meena"), (9000, 12_000, "my name is long")]
    said = (segment(n, *row, personal=n == 1) for n, row in enumerate(rows))
    verify(talk, *people, *said)
    lines = "{0} 1 a 0.0 3.0 my name is Mina\n{0} 1 a 9.0 12.0 my name is long"
    stm = ContentFile(lines.format(public_id(talk.pk)).encode(), "lab.stm")
    client.post(f"{SCORES}file", {"file": stm})
    stored = talk.system_outputs.order_by("start_ms").values_list("text", flat=True)
    assert list(stored) == ["my name is [personal]", "my name is long"]


def test_a_later_mark_is_silenced_in_a_release_of_clips(campaign, people, talk, tmp_path):
    release = export(campaign, tmp_path / "1", "nemo", gold="g")
    verify_parts(talk, people, SAID[0], SAID[1] | {"personal": True})
    content = release.items.get().content
    assert (content["text"], content["silenced"]) == ("two dogs run [personal]", [[15.5, 19]])
    second = manifest(campaign, tmp_path / "2")[1]
    audio = samples_in((tmp_path / "2" / second["audio_filepath"]).read_bytes())
    assert (second["text"], any(audio[16_000:128_000])) == ("[personal]", False)


@pytest.mark.parametrize("is_marked_first", [True, False])
def test_each_system_loses_the_marked_words_or_text_that_cannot_be_masked(
    campaign, people, talk, is_marked_first
):
    rows = [(5000, 7000, "my name is"), (7000, 8000, "Meena"), (15_500, 19_000, "four cats")]
    said = [segment(n, *row, personal=n == 1) for n, row in enumerate(rows)]
    timed = "{0} 1 a 5.0 8.0 my name is {1}\n{0} 1 a 15.0 19.0 four cats"
    files = {"Mina": timed, "Nina": timed, "Tina": "{0} one bird my name is {1} four cats"}
    if is_marked_first:
        verify_parts(talk, people, *said)
    for name, lines in files.items():
        systems.add_file(campaign, people[1], name, lines.format(public_id(talk.pk), name).encode())
    if not is_marked_first:
        verify_parts(talk, people, *said)
    assert list(talk.system_outputs.order_by("pk").values_list("system__name", "text")) == [
        (name, text) for name in ("Mina", "Nina") for text in ("my name is [personal]", "four cats")
    ]


def test_an_unverified_clip_gets_no_text_from_its_neighbour(campaign, people, talk, tmp_path):
    campaign.gold_sets.get().clips.create(recording=talk, start_ms=10_000, end_ms=15_000)
    earlier = campaign.gold_sets.create(name="earlier", seed=1, size=1, by=[], minimum=0, clip_s=8)
    earlier.clips.create(recording=talk, start_ms=4000, end_ms=12_000)
    verify_parts(talk, people, segment(0, 5000, 11_000, "two dogs run"), gold="earlier")
    assert placed(manifest(campaign, tmp_path / "1"))[:2] == [
        (5, 6, "two dogs run", "verified"),
        (11, 4, "", "none"),
    ]


def test_clips_keep_their_draft_when_the_rest_begins_from_a_newer_one(
    client, campaign, people, talk
):
    verify_parts(talk, people, *SAID)
    words = [[5 * n + 0.5, 5 * n + 4, "new", 0.1] for n in range(4)]
    Draft.objects.update(model="a/newer", words=words, pieces=[word[:3] for word in words])
    batches.hand_out(campaign, None, people[:1], 1, batches.RECORDINGS, the_rest=True)
    transcript = campaign.transcripts.get()
    drafted, doubtful = transcript.baseline["document"]["segments"], transcript.baseline["doubtful"]
    assert [(it["text"], doubtful.get(str(it["id"]))) for it in drafted] == [
        ("new", [0]),
        ("two dogs ran", None),
        ("new", [0]),
        ("four cats", None),
    ]
    done = (it | {"reviewed": True} for it in transcript.document["segments"])
    change(transcript, people[0], "submit", document(*done))
    change(transcript, people[1], "approve")
    lines = f"{public_id(talk.pk)} 1 a 5.0 9.0 two dogs ran".encode()
    for name in "whisper", "newer":
        systems.add_file(campaign, people[1], name, lines)
    figures = client.get(SCORES, {"gold": "g"}).context["figures"]
    assert figures["overall"]["scores"][0]["wer"] == 0.2
    assert [each["drafted"] for each in figures["systems"][1:]] == [2, 0]
