"""A campaign file is applied whole or not at all, once, and with the console's safeguards."""

import json
import shutil
import tomllib

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from PIL import Image

from collector.campaigns import configuration, corrections, pool
from collector.campaigns.models import Campaign
from collector.cli.main import main
from collector.operations.audit import Audit
from stimuli.models import Stimulus
from tests.support.clips import speech
from tests.support.factories import App, make_staff, measured
from tests.support.needs import ROOT
from tests.support.signed_in import Script

SMALL = """slug = "small"
state = "open"
stimuli = ["questions.txt"]
questions = []
[consent]
text = "I agree."
[pay]
qualifying_pay = 100
"""


@pytest.fixture
def batao(db, monkeypatch):
    monkeypatch.setattr("collector.cli.campaign.open_database", lambda: None)

    def run(*arguments, fails=False):
        command = ["campaign", *map(str, arguments)]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return result.output

    return run


@pytest.fixture
def apply(batao, tmp_path):
    (tmp_path / "questions.txt").write_text("How was your day?\nWhat did you eat?")

    def run(text, *options, fails=False):
        (tmp_path / "campaign.toml").write_text(text)
        return batao("apply", tmp_path / "campaign.toml", *options, fails=fails)

    return run


@pytest.mark.parametrize("example", ["spire-sies.toml", "field/campaign.toml"])
def test_an_example_opens_and_neither_it_nor_its_showing_changes_it_again(batao, tmp_path, example):
    path = shutil.copytree(ROOT / "docs/examples", tmp_path / "examples") / example
    path.write_text(path.read_text().replace('state = "draft"', 'state = "open"'))
    batao("apply", path)
    campaign = Campaign.objects.get(state="open")
    logged, shown = campaign.audit.count(), batao("show", campaign.slug)
    (again := tmp_path / "shown.toml").write_text(shown)
    for file in (path, again):
        assert "Nothing was changed" in batao("apply", file)
    assert campaign.audit.count() == logged

    again.write_text(shown.replace(f'slug = "{campaign.slug}"', 'slug = "copy"'))
    batao("apply", again)
    assert tomllib.loads(batao("show", "copy")) == tomllib.loads(shown) | {"slug": "copy"}


def test_a_slug_is_enough(apply):
    apply('slug = "bare"')
    campaign = Campaign.objects.get()
    assert (campaign.state, campaign.first_language.code) == ("draft", "en")
    assert campaign.current_consent().allows_voice_comparison


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("qualifying_pay", "qualifing_pay", "Did you mean qualifying_pay?"),
        ("= 100", '= 100\nname = "Late"', "It belongs at the top"),
        ("= 100", "= -1", "pay.qualifying_pay"),
        ("= 100", "= 1,000", "no commas"),
        ('"I agree."', "“I agree.”", "straight quotes"),
        ('text = "I agree."', "", "Write and save the consent"),
        ('"questions.txt"', '"questions.txt", "lost.csv"', "There is no file or folder"),
        ('"questions.txt"', '"questions.txt", "bad.csv"', "bad.csv line 3"),
        ("questions = []", 'languages = ["Elvish"]', "does not know the language"),
    ],
)
def test_a_fault_is_named_and_nothing_stays(apply, tmp_path, old, new, cause):
    (tmp_path / "aloud.webm").write_bytes(speech(1))
    (tmp_path / "bad.csv").write_text("question,audio\nWhy?,aloud.webm\nHow?,lost.mp3")
    assert cause in apply(SMALL.replace(old, new), fails=True)
    assert (Campaign.objects.count(), Stimulus.objects.count()) == (0, 0)
    assert not any(path.is_file() for path in (tmp_path / "stored-files").rglob("*"))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("= 100", "= 50", "keep the rates"),
        ("I agree.", "I agree to more.", "asked to agree again: 1."),
        ("[pay]", "[rules]\nmin_voiced_s = 30\n[pay]", "held"),
        ('"open"', '"closed"', "Closing stops"),
    ],
)
def test_a_change_to_a_promise_needs_a_yes_once_someone_has_joined(apply, old, new, warning):
    apply(SMALL)
    campaign = Campaign.objects.get()
    speaker = App(campaign, answers={}).speaker
    measured(speaker, 5)
    changed, logged = SMALL.replace(old, new), campaign.audit.count()
    assert warning in apply(changed, fails=True)
    assert "dry run" in apply(changed, "--dry-run")
    assert campaign.audit.count() == logged
    assert "Applied" in apply(changed, "--yes")
    assert "as the file says" in apply(changed)
    assert campaign.speakers.get().terms.qualifying_pay == 100


def test_what_was_done_in_the_console_outlives_the_next_apply(apply):
    apply(SMALL)
    campaign = Campaign.objects.get()
    first, second = campaign.pool.order_by("pk")
    corrections.correct(first, None, "How was your week?")
    pool.set_retired(campaign, None, campaign.pool.filter(pk=second.pk), True)
    assert "as the file says" in apply(SMALL)
    offered = campaign.pool.filter(retired=False).values_list("stimulus__text", flat=True)
    assert list(offered) == ["How was your week?"]

    App(campaign, answers={})
    configuration.set_state(campaign, None, "paused")
    assert "this opens it again" in apply(SMALL, fails=True)


def test_audio_is_stored_once_and_is_in_the_inventory(apply, tmp_path):
    (tmp_path / "consent.webm").write_bytes(speech(1))
    (tmp_path / "why.webm").write_bytes(speech(2))
    (tmp_path / "aloud.csv").write_text("question,audio\nWhy?,why.webm")
    text = SMALL.replace("questions.txt", "aloud.csv").replace(
        "[pay]", 'audio = "consent.webm"\n[pay]'
    )
    apply(text)
    assert "as the file says" in apply(text)
    audit = Audit()
    assert (list(audit.faults()), audit.checked) == ([], 2)


def test_the_api_reads_and_changes_the_same_settings(campaign):
    script, app = Script(make_staff(campaign, "coordinator")), App(campaign)
    settings = script.get("settings")
    assert script.send("patch", "settings", settings)["changes"] == []
    cut = {"pay": {"qualifying_pay": "7.50"}}
    assert script.send("patch", "settings", cut, 409)["code"] == "unconfirmed"
    assert script.send("patch", "settings?confirm=true", cut)["applied"]
    assert (script.get("settings")["pay"]["qualifying_pay"], app.speaker.terms.is_paid) == (
        "7.50",
        False,
    )

    sheet = SimpleUploadedFile("q.csv", b"gender,speakers\nfemale,1")
    body = {"settings": json.dumps({"quotas": "q.csv"}), "q.csv": sheet}
    script.send("patch", "settings", body, format="multipart")
    assert script.get("settings")["quotas"] == [{"gender": "female", "speakers": 1}]
    for reach in ({"stimuli": ["/etc"]}, {"quotas": "/etc/passwd"}, {"slug": "other"}):
        assert script.send("patch", "settings", reach, 400)["code"] == "invalid"


def test_a_note_under_the_districts_does_not_become_a_state(batao, tmp_path):
    folder = shutil.copytree(ROOT / "docs/examples/field", tmp_path / "field")
    with (folder / "districts.csv").open("a") as sheet:
        sheet.write("From the census\n")
    said = batao("apply", folder / "campaign.toml", fails=True)
    assert "districts.csv, line 4: “From the census” has no district" in said


DISTRICTS = '[[questions]]\nkey = "district"\nchoices = ["Gaya", "Patna"]\n'


def test_a_new_consent_is_not_read_aloud_in_the_old_words(apply, tmp_path):
    (tmp_path / "c.webm").write_bytes(speech(1))
    apply(text := SMALL.replace("[pay]", 'audio = "c.webm"\n[pay]'))
    text = text.replace("I agree.", "I agree to more.")
    assert "Record it again" in apply(text, "--yes", fails=True)
    apply(text.replace("c.webm", ""), "--yes")
    assert Campaign.objects.get().current_consent().spoken == ""


def test_a_language_added_to_an_open_campaign_needs_a_consent(apply):
    text = SMALL.replace('[consent]\ntext = "I agree."', '[language.en]\nconsent = "I agree."')
    apply(text)
    assert "Give a text for Hindi" in apply(f'languages = ["en", "hi"]\n{text}', fails=True)


def test_a_share_left_out_of_the_mix_keeps_its_value_or_is_asked_for(apply):
    part = SMALL + "[mix]\nsentences = 2\n"
    assert "share of pictures and questions too" in apply(part, fails=True)
    apply(SMALL + "[mix]\npictures = 3\nquestions = 2\nsentences = 1\n")
    apply(part)
    assert Campaign.objects.get().mix == {"pictures": 3, "questions": 2, "sentences": 2}


def test_a_source_is_listed_once(apply):
    text = 'slug = "d"\nstimuli = ["questions.txt", {path = "questions.txt", kind = "question"}]'
    assert "listed twice" in apply(text, fails=True)


def test_captions_are_kept_only_when_the_file_is_applied(apply, tmp_path):
    (tmp_path / "pictures").mkdir()
    Image.new("RGB", (400, 300), "red").save(tmp_path / "pictures/a.jpg")
    apply('slug = "s"\nstimuli = ["pictures"]')
    (tmp_path / "cap.csv").write_text("image,caption\na.jpg,A dog runs\n")
    text = 'slug = "s"\nstimuli = [{path = "pictures", captions = "cap.csv"}]'
    for options, captions in (["--dry-run"], []), ([], ["A dog runs"]):
        assert "1 given captions" in apply(text, *options)
        assert Stimulus.objects.get().captions == captions


def test_ending_a_quota_by_removing_its_choice_needs_a_yes(apply):
    text = SMALL.replace("questions = []", 'quotas = [{district = "Gaya", speakers = 1}]')
    apply(text + DISTRICTS)
    App(Campaign.objects.get(), answers={})
    assert "no longer apply: 1" in apply('slug = "small"\nquestions = []', fails=True)


def test_the_hub_is_asked_once_and_not_under_the_lock(apply, monkeypatch):
    apply(SMALL)
    depth, seen = len(connection.savepoint_ids), []
    monkeypatch.setattr(
        "qc.speech.transcription.check", lambda _: seen.append(len(connection.savepoint_ids))
    )
    apply(SMALL + '[checks]\nrecogniser = "openai/whisper-small"\n')
    assert seen == [depth]


def test_a_paused_campaign_with_no_contact_can_be_copied(apply, batao):
    apply(SMALL.replace("questions.txt", "starter"))
    configuration.set_state(Campaign.objects.get(), None, "paused")
    apply(batao("show", "small").replace('slug = "small"', 'slug = "copy"'))
    assert Campaign.objects.get(slug="copy").state == "paused"
    assert "cannot be a draft" in apply('slug = "copy"\nstate = "draft"', fails=True)


def test_the_preview_names_a_change_of_mix(apply):
    apply(SMALL)
    App(Campaign.objects.get(), answers={})
    mix = "[mix]\npictures = 0\nquestions = 1\nsentences = 9\n"
    assert "Changed the mix" in apply(SMALL.replace("= 100", "= 50") + mix, fails=True)
