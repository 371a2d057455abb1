"""From verifying to a scored model of one's own, on PostgreSQL, Redis, S3 and Celery."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser import axe
from tests.browser.driver import snap
from tests.browser.editor_site import PASSWORD, open_editor, signed_in
from tests.qc.models import sentence_model, train_extra, whisper_model
from tests.support.production import Production
from tests.support.server import BATAO, Server, until
from tests.support.training import opening_words

PATIENCE_MS = 300_000
MODULE = "tests.browser.test_training"


def fill():
    """Runs in the server's Django. Three people say one thing, and a fourth is not transcribed."""
    from accounts.models import User
    from collector.campaigns.models import Campaign
    from tests.support.releases import licensed, make_speaker
    from tests.support.training import spoken_take
    from tests.support.transcripts import assign

    campaign = licensed(Campaign.objects.get())
    writer, boss = (User.objects.create_user(f"{it}@example.org", PASSWORD) for it in ("w", "b"))
    campaign.roles.create(user=writer, kind="reviewer")
    campaign.roles.create(user=boss, kind="coordinator")
    takes = [spoken_take(make_speaker(campaign), 1) for _ in range(4)]
    for take in takes:
        assign(take, writer)
        print(take.uuid)


def transcribe_and_verify(writer, boss, take):
    open_editor(writer, take).locator("#text").fill(opening_words(1))
    writer.keyboard.press("Enter")
    with writer.expect_navigation():
        writer.keyboard.press("Control+Enter")
    open_editor(boss, take)
    with boss.expect_navigation():
        for key in ("Control+Enter", "Tab", "Enter"):
            boss.keyboard.press(key)


@pytest.mark.long
def test_verify_train_use_and_score(browser, vad, tmp_path):
    train_extra()
    sentence_model()
    with (
        Production(tmp_path, BATAO_WHISPER_MODEL=whisper_model()) as site,
        site.worker("--jobs", "1", BATAO_LANES="fast,slow,deep"),
    ):
        server = site.server
        *takes, untouched = server.python(f"from {MODULE} import fill; fill()").split()
        writer, page = (signed_in(browser, server, name).new_page() for name in "wb")
        page.goto("/console/demo/transcripts/train/")
        expect(page.get_by_text("There is nothing to learn from")).to_be_visible()
        snap(page, "train-empty")
        for take in takes:
            transcribe_and_verify(writer, page, take)

        page.get_by_role("link", name="Train", exact=True).click()
        expect(page.locator(".note.warn")).to_contain_text("fixed in train, 2 of them")
        snap(page, "train-new")
        page.get_by_role("button", name="Train").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        snap(page, "train-running")
        expect(page.get_by_text("by 1 held-out speaker")).to_be_visible(timeout=PATIENCE_MS)
        expect(page.get_by_role("row", name="trained-1")).to_contain_text("0.0%0.0%")
        expect(page.get_by_role("row", name="whisper-tiny")).to_be_visible()
        assert axe.violations(page, axe.fetch(tmp_path)) == []
        page.get_by_role("button", name="Use this model").click()
        expect(page.get_by_text("In use")).to_be_visible()
        snap(page, "train-in-use")
        page.set_viewport_size({"width": 360, "height": 740})
        snap(page, "train-narrow")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.set_viewport_size({"width": 1280, "height": 760})

        redrafted = "SELECT 1 FROM checks_draft WHERE model = 'trained-1'"
        assert len(until(lambda: site.postgres.sql(redrafted), "the new draft", 300)) == 1
        text = open_editor(writer, untouched).locator("#text")
        expect(text).to_have_value(opening_words(1).lower())

        page.goto("/console/demo/scores/")
        page.get_by_label("Model", exact=True).fill("trained-1")
        page.get_by_role("button", name="Transcribe").click()
        scored = "SELECT 1 FROM scoring_output"
        until(lambda: len(site.postgres.sql(scored)) == len(takes), "the model's texts", 300)
        page.reload()
        expect(page.get_by_text("learnt from")).to_be_visible(timeout=PATIENCE_MS)
        snap(page, "train-scores")
        batao(server, "backup", tmp_path / "backup")

    (tmp_path / "restored").mkdir()
    batao(restored := Server(tmp_path / "restored"), "restore", tmp_path / "backup")
    assert [path.name for path in restored.data.rglob("recognisers/*/*")] == ["model.tar"]


def batao(server, *arguments):
    done = subprocess.run([BATAO, *arguments], env=server.environment, capture_output=True)
    assert done.returncode == 0, done.stderr
