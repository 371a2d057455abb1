"""A draft tries a release out, and leaves nothing that binds a later one."""

from collector.core.storage import store
from collector.corpus.selection import Choice
from collector.privacy.withdrawal import withdraw_take
from collector.releases import building
from collector.releases.models import SentenceSplit
from collector.statistics import funnel
from collector.transcripts import held_out
from tests.support.factories import make_staff, run_jobs
from tests.support.page_forms import button_on
from tests.support.releases import (
    export,
    make_sentence,
    make_speaker,
    make_take,
    make_video,
    metadata,
)

RELEASES = "/console/trial/releases/"


def tars():
    return [it.name for it in store().walk() if it.name.endswith(".tar")]


def test_a_draft_fixes_nothing_and_shows_what_a_release_would_hold(campaign, out):
    sentences = [make_sentence(campaign, f"This is sentence {n}.") for n in range(2)]
    for _ in range(10):
        speaker = make_speaker(campaign)
        for sentence in sentences:
            make_take(speaker, 0.05, stimulus=sentence, is_read=True)
    make_video(campaign, "v1", [[0, 1, "hello", "0"]], 1, is_owned=True)

    export(campaign, out / "draft", is_draft=True)
    assert not campaign.voices.exclude(split="").exists()
    assert not SentenceSplit.objects.exists()
    assert not campaign.recordings.filter(held_out.trained_on(campaign)).exists()
    assert funnel.table(campaign).rows[-1][:3] == ["Released", None, 0]
    assert "draft 1.0\n\nThis is a draft" in (out / "draft/README.md").read_text()

    assert export(campaign, out / "real").version == "1.0"
    assert metadata(out / "real") == metadata(out / "draft")
    assert {row["split"] for row in metadata(out / "real")} == {"train", "dev", "test", "extra"}
    assert not campaign.voices.filter(split="").exists()


def test_a_gold_set_drawn_after_a_draft_holds_its_people_out(campaign, speaker, out):
    takes = [make_take(speaker), make_video(campaign, "v1", [[0, 1, "hi", "0"]], 1, is_owned=True)]
    export(campaign, out / "draft", is_draft=True)
    assert {row["split"] for row in metadata(out / "draft")} == {"train"}
    gold = campaign.gold_sets.create(name="gold", seed=1, size=2, by=[], minimum=0, per_speaker=1)
    for take in takes:
        gold.clips.create(recording=take)
    export(campaign, out / "real")
    assert {row["split"] for row in metadata(out / "real")} == {"test"}
    assert "No recording in dev or test was in train" in (out / "real/README.md").read_text()


def test_recalls_reach_a_draft_and_name_its_copies_even_once_it_is_discarded(campaign, client, out):
    client.force_login(user := make_staff(campaign, "coordinator"))
    first, second, _kept = (make_take(make_speaker(campaign)) for _ in range(3))
    page = client.get(RELEASES)
    assert "fixes each speaker’s split for good" in page.text
    url = button_on(page, "Try a draft").press(client).url
    run_jobs()
    draft = campaign.releases.get()
    download = f"{url}archives/{draft.archives.get().pk}"
    assert "trial-draft-1.0-wav-whole.tar" in client.get(download)["Content-Disposition"]
    assert client.get(f"{RELEASES}1/").status_code == 404
    for action in ("open", "build"):
        client.post(f"{url}change", {"action": action, "layout": "nemo", "form": "whole"})
    assert (campaign.releases.get().is_public, draft.archives.count()) == (False, 1)

    withdraw_take(first, user)
    assert client.get(download).status_code == 410
    run_jobs()
    button_on(client.get(url), "Discard").press(client)
    run_jobs()
    assert not tars()
    withdraw_take(second, user)
    assert "2 to delete" in client.get(url).text
    logged = campaign.audit.filter(summary__contains="draft 1").values_list("summary", flat=True)
    assert sorted(it.split()[0] for it in logged) == ["Discarded", *["Recalled"] * 2, "Started"]

    export(campaign, out)
    assert (out / "withdrawn.txt").read_text() == ""
    assert "split for good" not in client.get(RELEASES).text


def test_a_draft_that_nobody_took_leaves_nothing_when_discarded(campaign, speaker):
    make_take(speaker)
    draft = building.start(campaign, None, Choice(), "wav", is_draft=True).release
    run_jobs()
    assert tars()
    building.discard(draft, None)
    run_jobs()
    assert (tars(), campaign.releases.count()) == ([], 0)
