"""A song, a looped sentence and one voice on three accounts each stop at the payout page."""

from uuid import UUID

import numpy as np
import pytest
from playwright.sync_api import expect

from qc.audio.decode import decode
from qc.rules import Rules
from tests.browser import axe
from tests.browser.driver import button, snap
from tests.qc.models import sentence_model, voice_models, whisper_model
from tests.support.clips import speech, wav
from tests.support.factories import PASSWORD
from tests.support.needs import FIXTURES, shared
from tests.support.server import Phone, Server, until


def takes_by_speaker(server):
    def stimulus(name):
        return server.sql("SELECT id FROM stimuli_stimulus WHERE name LIKE ?", f"{name}%")[0][0]

    questions = [
        pk for (pk,) in server.sql("SELECT id FROM stimuli_stimulus WHERE kind = 'question'")
    ]
    song = decode(shared("voices-nearby") / "song_lets_go_fishin.ogg", Rules())
    sentence = decode(FIXTURES / "speech/take2.webm", Rules())[: 4 * 16000]
    clips = [path.read_bytes() for path in sorted(shared("speech/ls1688").glob("*.flac"))]
    # The three accounts answer questions with one audiobook.
    return {
        "honest": [(stimulus("market"), speech(1)), (stimulus("kitchen"), speech(5))],
        "song": [(stimulus("beach"), wav(song[15 * 16000 : 75 * 16000]))],
        "loop": [(questions[0], wav(np.tile(sentence, 7)))],
        **{f"account {n}": list(zip(questions, clips[n::3], strict=False)) for n in range(3)},
    }


@pytest.mark.long
def test_cheats_stop_at_the_payout_page_with_their_evidence(browser, tmp_path, vad, demo_folder):
    voice_models()
    sentence_model()
    everything = {"BATAO_LANES": "fast,slow,deep", "BATAO_WHISPER_MODEL": whisper_model()}
    axe_source, desk = axe.fetch(tmp_path / "axe"), browser.new_page()
    with Server(tmp_path, **everything).starting_from(demo_folder) as server:
        server.sql("UPDATE campaigns_terms SET required_s = 8, qualifying_pay = 100")
        server.sql("UPDATE campaigns_campaign SET listen_percent = 0")  # The models alone.
        for number, (name, takes) in enumerate(takes_by_speaker(server).items()):
            phone = Phone(server)
            server.sql("UPDATE campaigns_speaker SET name = ? WHERE id = ?", name, number + 1)
            for stimulus, audio in takes:
                assert phone.put(audio, stimulus).status_code == 201
            details = {"method": "upi", "holder": name, "number": f"sample{number}@bank"}
            assert phone.http.put(f"{phone.url}/pay/details", json=details).ok
            assert phone.settled()["qualified"], name
        until(
            lambda: not server.sql("SELECT 1 FROM jobs_job WHERE state != 'done'"),
            "the checks",
            240,
            0.5,
        )

        desk.goto(server.setup_link)
        for label, value in {
            "Your name": "Lead",
            "E-mail": "a@example.org",
            "Password": PASSWORD,
        }.items():
            desk.get_by_label(label).fill(value)
        button(desk, "Create account").click()

        def rows(path):
            desk.goto(f"{server.url}/console/demo/{path}")
            snap(desk, f"deep-{path.strip('/').replace('/', '-')}")
            assert axe.violations(desk, axe_source) == []
            return desk.locator("tbody tr")

        expect(rows("pay/next/")).to_contain_text(["honest"])
        expect(desk.locator("tbody tr")).to_have_count(1)
        doubted = rows("pay/waiting/speech/")
        expect(doubted.filter(has_text="song")).to_contain_text("Off topic: 1 of 1 takes")
        expect(doubted.filter(has_text="loop")).to_contain_text("Repetitive: 1 of 1 takes")
        matched = rows("pay/waiting/voice/")
        expect(matched).to_have_count(3)
        expect(matched.first).to_contain_text("Sounds like S00005, S00006")

        rows("checks/")
        for box in desk.get_by_role("checkbox").all():
            box.check()
        button(desk, "One person: merge").click()
        expect(desk.locator("tfoot")).to_contain_text("₹200 → ₹0")
        snap(desk, "deep-merge")
        button(desk, "Confirm").click()
        expect(rows("pay/waiting/voice/")).to_have_count(0)
        expect(rows("pay/waiting/speech/").filter(has_text="account 0")).to_contain_text(
            "Off topic"
        )

        [(first,)] = server.sql("SELECT uuid FROM recordings_recording WHERE id = 1")
        desk.goto(f"{server.url}/console/demo/review/?recording={UUID(first)}")
        expect(desk.locator("#draft mark", has_text="market")).to_be_visible()
        expect(desk.locator("#turns .lane")).to_have_count(1)
        snap(desk, "deep-review")
        assert axe.violations(desk, axe_source) == []
