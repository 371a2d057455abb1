import io
import json
import zipfile
from collections import Counter
from decimal import Decimal
from functools import cache

import numpy as np
import pytest
from django.urls import reverse

from collector.campaigns.configuration import change_consent, set_state
from collector.campaigns.models import Campaign
from collector.checks import erased_takes, fast_lane
from collector.checks.jobs import FAST_CHECK
from collector.jobs import queue
from collector.jobs.models import Job
from collector.jobs.sweep import sweep
from collector.operations.backup import marks
from collector.payouts import closing
from collector.payouts.models import Batch
from collector.privacy import erasure_marks
from collector.privacy.deletion import delete_take
from collector.recordings.decisions import decide
from collector.recordings.merges import merge
from collector.recordings.models import ErasedHash, ErasedTake, Recording
from qc.audio import analysis
from qc.rules import Rules
from tests.qc.sounds import decoded, louder, mp3, take
from tests.support.clips import speech, wav
from tests.support.factories import App, make_campaign, measured, run_jobs
from tests.support.pay import give_details, set_rates
from tests.support.signed_in import signed_in

pytestmark = pytest.mark.usefixtures("vad")
NOTICE = "we keep scrambled codes"


@pytest.fixture
def campaign(campaign):
    set_rates(campaign, required_s=60)
    return campaign


@pytest.fixture(autouse=True)
def each_file_is_analysed_once(monkeypatch):
    monkeypatch.setattr(analysis, "analyse", lambda file, *_, **__: analysed(file.read()))


@cache
def analysed(audio):
    return analysis.analyse_samples(decoded(audio), Rules())


def checked(app, audio, stimulus=None):
    recording = app.send(audio, stimulus)
    run_jobs(["fast"])
    recording.refresh_from_db()
    return recording


def qualified_with(app, number=1):
    measured(app.speaker, 60)
    return checked(app, speech(number))


def is_remembered(campaign, number=1):
    later = Recording(pk=2**40, campaign=campaign)
    return erased_takes.matches_fingerprint(later, analysed(speech(number)).fingerprint)


def test_a_resend_is_held_from_any_account_and_other_speech_is_not(app, campaign):
    erased = qualified_with(app)
    assert app.client.delete(f"{app.url}/recordings/{erased.uuid}").status_code == 204
    altered = mp3(np.concatenate([take(2)[:30000], louder(take(1)[21000:110000], -6)]))
    for sender, audio in ((app, speech(1)), (App(campaign), altered)):
        resend = checked(sender, audio)
        assert (resend.status, resend.credited_ms) == ("held", 0)
        assert resend.flags.get(name="duplicate").evidence == {"reason": "erased"}
        delete_take(resend)
    assert checked(app, speech(3)).status == "accepted"
    assert sorted(ErasedTake.objects.values_list("kind", flat=True)) == ["fingerprint", "rhythm"]


def test_a_reviewer_is_told_why_and_can_still_accept(app, campaign, coordinator):
    delete_take(qualified_with(app))
    resend = checked(App(campaign), speech(1))
    url = f"/api/v1/campaigns/{campaign.slug}/review/recordings/{resend.uuid}"
    case = signed_in(coordinator).get(url).json()
    assert (case["task"], case["duplicate"]) == ("held", None)
    assert case["flags"][0]["evidence"] == "It matches a take that earned pay and was then erased."
    decide(campaign, [resend], coordinator, "accept")
    resend.refresh_from_db()
    assert resend.credited_ms == resend.voiced_ms


def test_the_hashes_give_away_no_key_and_fit_no_other_campaign_or_secret(app, campaign, settings):
    delete_take(qualified_with(app))
    keys = analysed(speech(1)).fingerprint.index_keys()
    stored = set(ErasedHash.objects.values_list("value", flat=True))
    assert (len(stored), stored & set(keys)) == (len(keys), set())
    other = make_campaign("other")
    ErasedTake.objects.create(campaign=other, speaker=App(other).speaker)
    assert (is_remembered(campaign), is_remembered(other)) == (True, False)
    settings.SECRET_KEY = "another"
    assert not is_remembered(campaign)


def test_copies_that_are_held_pending_or_being_checked_at_the_erasure(app, campaign, monkeypatch):
    original, copier = qualified_with(app), App(campaign)
    held = checked(copier, speech(1))
    being_checked, pending = (copier.send(wav(take(1)[cut:])) for cut in (5000, 9000))
    commit = fast_lane._commit

    def erase_first(*arguments):
        delete_take(original)
        commit(*arguments)

    monkeypatch.setattr(fast_lane, "_commit", erase_first)
    run_jobs(["fast"])
    for copy in (held, being_checked, pending):
        assert copy.flags.get(name="duplicate", holds=True).evidence["reason"] == "erased"


def test_an_original_is_not_held_for_its_own_erased_copy(app, campaign, coordinator):
    original, copier = checked(app, speech(1)), App(campaign)
    copy = qualified_with(copier)
    decide(campaign, [copy], coordinator, "accept")
    delete_take(copy)
    queue.enqueue(FAST_CHECK, original.pk, version=2)
    run_jobs(["fast"])
    assert (is_remembered(campaign), app.take(original)["status"]) == (True, "accepted")


def test_a_take_that_earned_nothing_leaves_nothing_even_if_pay_follows(app, campaign, coordinator):
    delete_take(checked(app, speech(1)))
    rejected = qualified_with(app, 2)
    decide(campaign, [rejected], coordinator, "reject", "unclear")
    delete_take(rejected)
    assert not ErasedTake.objects.exists()


def test_a_take_that_only_the_kept_credit_counts_is_remembered(app, campaign):
    filler, last = measured(app.speaker, 59), checked(app, speech(1))
    delete_take(filler)
    measured(app.speaker, 30, stimulus=last.stimulus_id)  # Longer, so it takes the credit.
    last.refresh_from_db()
    assert (last.credited_ms, app.speaker.qualified_at) == (0, None)
    delete_take(last)
    assert is_remembered(campaign)


def test_a_take_that_was_paid_and_then_rejected_is_remembered(app, campaign, coordinator):
    measured(app.speaker, 59)
    paid = checked(app, speech(1))
    batch = Batch.objects.create(campaign=campaign, number=1, approved_by=coordinator)
    to = {"speaker": app.speaker, "details": give_details(app.speaker)}
    batch.payments.create(campaign=campaign, hundredths=50000, state="paid", **to)
    decide(campaign, [paid], coordinator, "reject", "unclear")
    delete_take(paid)
    assert is_remembered(campaign)


def test_a_settlement_counts_as_pay_once_the_campaign_is_open_again(app, campaign, coordinator):
    while_closed, after = checked(app, speech(1)), checked(app, speech(2))
    set_state(campaign, coordinator, "closed")
    closing.settle_one(app.speaker, Decimal(100), coordinator)
    delete_take(while_closed)
    set_state(campaign, coordinator, "open")
    delete_take(after)
    assert (is_remembered(campaign, 1), is_remembered(campaign, 2)) == (False, True)


@pytest.mark.parametrize(("fee", "kept"), [(0, False), (20, True)])
def test_unpaid_speech_is_remembered_only_for_a_volunteers_fee(db, fee, kept):
    campaign = make_campaign("unpaid")
    campaign.terms.update(required_s=60, volunteer_fee=fee)
    delete_take(qualified_with(App(campaign)))
    assert is_remembered(campaign) == kept


def test_nothing_is_kept_or_promised_under_an_older_consent(app, campaign, coordinator, client):
    campaign.consent_versions.update(allows_erased_hashes=False)
    older = qualified_with(app)
    assert NOTICE not in client.get(reverse("recorder", args=[campaign.slug])).text
    change_consent(campaign, coordinator, text="A new text.")
    assert NOTICE in client.get(reverse("recorder", args=[campaign.slug])).text
    app.speaker.consents.create(version=campaign.current_consent())
    delete_take(older)
    assert not ErasedTake.objects.exists()


def test_the_speaker_is_told_beforehand_and_can_see_what_is_kept(app, campaign, client):
    consent = client.get(f"/api/v1/campaigns/{campaign.slug}").json()["consent"]
    assert consent["allows_erased_hashes"]
    assert NOTICE in consent["hashes_notice"]
    qualified_with(app)
    for recording in app.speaker.recordings.all():
        delete_take(recording)
    run_jobs(["fast"])
    download = b"".join(app.client.get(f"{app.url}/data").streaming_content)
    [profile] = json.loads(zipfile.ZipFile(io.BytesIO(download)).read("profile.json"))
    assert profile["consents"][0]["hashes_notice"] == consent["hashes_notice"]
    kept = {it["kind"]: len(it["hashes"]) for it in profile["erased_take_hashes"]}
    assert kept == Counter(ErasedHash.objects.values_list("take__kind", flat=True))
    assert len(kept) == 2


def test_the_daily_job_erases_the_hashes_of_a_closed_campaign_for_good(app, campaign):
    delete_take(qualified_with(app))
    kept = []
    for state in ("paused", "closed", "open"):
        Campaign.objects.update(state=state)
        Job.objects.filter(kind="purge_expired").delete()
        sweep()
        run_jobs(["slow"])
        kept.append(ErasedHash.objects.exists())
    assert kept == [True, False, False]


def test_a_resend_just_before_the_closing_is_checked_before_the_hashes_go(
    app, campaign, coordinator
):
    delete_take(qualified_with(app))
    resend = App(campaign).send(speech(1))
    set_state(campaign, coordinator, "closed")
    run_jobs(["fast"])
    run_jobs(["slow"])
    assert resend.flags.filter(name="duplicate").exists()
    assert not ErasedTake.objects.exists()


def test_giving_up_a_claim_erases_that_persons_hashes_unless_they_were_paid(app, campaign):
    twin, other = App(campaign), App(campaign)
    for sender, number in ((twin, 1), (other, 2)):
        delete_take(qualified_with(sender, number))
    merge(twin.speaker, app.speaker)
    erased_takes.forget_unpaid(app.speaker, paid=True)
    assert is_remembered(campaign, 1)
    erased_takes.forget_unpaid(app.speaker, paid=False)
    assert (is_remembered(campaign, 1), is_remembered(campaign, 2)) == (False, True)


def test_replaying_marks_after_a_restore_keeps_the_hashes_again(app, campaign):
    leaver = App(campaign)
    deleted = qualified_with(app, 1)
    qualified_with(leaver, 2)
    given = {
        erasure_marks.mark_name(erasure_marks.TAKE, deleted.uuid),
        erasure_marks.mark_name(erasure_marks.SPEAKER, leaver.speaker.uuid),
    }
    assert [marks.apply(given), marks.apply(given)] == [(1, 1), (0, 0)]
    assert is_remembered(campaign, 1)
    assert is_remembered(campaign, 2)
    assert ErasedTake.objects.filter(kind="fingerprint").count() == 2
