import json

import pytest
from click.testing import CliRunner

from collector.checks.models import Draft
from collector.cli.drafts import command
from collector.corpus.texts import texts_of
from collector.recordings.models import Origin, public_id
from tests.support.factories import make_staff
from tests.support.releases import export, json_lines, licensed, make_speaker, make_take
from tests.support.transcripts import segment, verify


@pytest.fixture
def bring(campaign, tmp_path, monkeypatch):
    monkeypatch.setattr("collector.cli.drafts.open_database", lambda: None)

    def run(text, *options, name="lab.txt"):
        (path := tmp_path / name).write_text(text)
        return CliRunner().invoke(command, ["import", "trial", str(path), *map(str, options)])

    return run


def test_a_system_run_on_a_release_drafts_it_and_can_do_so_again(campaign, bring, tmp_path):
    take = make_take(make_speaker(licensed(campaign)), 4, cuts=[1.5])
    export(campaign, tmp_path / "out", "nemo", "segments")
    manifest = tmp_path / "out" / "train_manifest.json"
    rows = zip(json_lines(manifest), ["a dog", "runs fast"], strict=True)
    done = bring("\n".join(json.dumps(row | {"pred_text": text}) for row, text in rows))
    assert (done.stdout, done.stderr) == ("Drafts stored from lab: 1.\n", "")
    draft = Draft.objects.get(recording=take)
    assert (draft.model, draft.pieces) == ("lab", [[0, 1.5, "a dog"], [1.5, 4, "runs fast"]])
    assert "is a recording here" in bring("one cat\nsits\n").stderr
    assert "2 ids and" in bring("one cat\nsits\nthere", "--ids", manifest).stderr
    bring("one cat\nsits\n", "--ids", manifest, "--name", "Second")
    assert Draft.objects.values_list("model", "text").get() == ("Second", "one cat sits")


def test_what_is_not_stored_is_named_with_its_cause(campaign, bring):
    speaker = make_speaker(campaign)
    takes = [make_take(speaker, 1, "as it was") for _ in range(7)]
    ids = [public_id(take.pk) for take in takes]
    source = campaign.sources.create(name="Old", licence="CC0")
    campaign.recordings.filter(pk=takes[0].pk).update(source=source)
    Origin.objects.create(recording=takes[0], key="old/one.wav", has_text=True)
    campaign.recordings.filter(pk=takes[1].pk).update(status="rejected")
    lines = {
        "came with text or captions": "one,new words,,",
        "is rejected": f"{ids[1]},new words,,",
        "wrong script": f"{ids[2]},একটি ছেলে নদীর ধারে দাঁড়িয়ে আছে,,",
        "a loop": f"{ids[3]},{'and the ' * 30},,",
        "no words": f"{ids[4]},,,",
        "only some clips of the recording": f"s1-{ids[5]}-0001,new words,,",
        "past the end of the recording": f"{ids[6]},new words,0,30",
        "no such recording": "nobody,new words,,",
    }
    done = bring("\n".join(["id,text,start,end", *lines.values()]), name="lab.csv")
    assert done.exit_code == 1
    for cause, line in lines.items():
        assert f"{cause} (1): {line.split(',')[0]}." in done.stderr
    assert set(Draft.objects.values_list("text", flat=True)) == {"as it was"}


def test_a_persons_text_stays_and_what_they_marked_is_not_brought_back(campaign, bring):
    take = make_take(make_speaker(campaign), 2, "I am")
    said = segment(0, 0, 900, "my name is"), segment(1, 900, 2000, "Meena", personal=True)
    verify(take, make_staff(campaign, "reviewer"), make_staff(campaign, "coordinator"), *said)
    assert bring(f"{public_id(take.pk)} my name is Mina").exit_code == 0
    assert Draft.objects.get().text == "my name is [personal]"
    assert texts_of([take.pk])[take.pk].state == "verified"


def test_an_id_from_another_servers_release_names_what_was_imported_with_it(campaign, bring):
    own, imported = (make_take(make_speaker(campaign), 1) for _ in range(2))
    key = f"s1f2e3d4c5b6a-{public_id(own.pk)}-0000"
    source = campaign.sources.create(name="Theirs", licence="CC0")
    campaign.recordings.filter(pk=imported.pk).update(source=source)
    Origin.objects.create(recording=imported, key=key)
    bring(f"audio/{key}.wav their words\ns0a0a0a0a0a0a-{public_id(own.pk)}-0000 our words")
    assert dict(Draft.objects.values_list("pk", "text")) == {
        imported.pk: "their words",
        own.pk: "our words",
    }
