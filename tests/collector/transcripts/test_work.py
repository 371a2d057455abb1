import uuid

import pytest
from django.test import Client

from collector.core.refusals import Conflict, NotAllowed, Refusal
from collector.jobs.models import Job
from collector.review.reviewer import Reviewer
from collector.transcripts import access, batches, editing, guidelines, progress
from collector.transcripts.models import Transcript
from tests.support.factories import make_team
from tests.support.releases import make_speaker
from tests.support.transcripts import assign, change, document, segment, verify

WORDS = document(segment(0, 0, 3000, "a dog runs call me on five nine"))


def browser(user):
    client = Client()
    client.force_login(user)
    return client


def url(campaign, page=""):
    return f"/console/{campaign.slug}/transcripts/{page}"


def takes(speaker, count, seconds=30, status="accepted"):
    fields = {"campaign": speaker.campaign, "size": 1, "status": status}
    return [speaker.recordings.create(duration_ms=seconds * 1000, **fields) for _ in range(count)]


def held_by(user):
    return set(user.transcripts.values_list("pk", flat=True))


def test_batches_share_accepted_audio_once_and_never_with_the_barred(campaign, writer, checker):
    team = takes(make_speaker(campaign, team=make_team(campaign, volunteer=writer)), 2)
    own = takes(make_speaker(campaign, user=checker), 2)
    takes(make_speaker(campaign), 1, status="held")
    batches.hand_out(campaign, None, [writer, checker], 5, "recordings")
    assert held_by(writer) == {each.pk for each in own}
    assert held_by(checker) == {each.pk for each in team}
    with pytest.raises(Refusal, match="left to hand out"):
        batches.hand_out(campaign, None, [writer], 5, "recordings")
    with pytest.raises(Conflict, match="2 stayed"):
        batches.reassign(Reviewer(campaign, writer), checker.transcripts.all(), writer)


def test_the_form_hands_out_minutes_of_one_answer_and_draws_long_waveforms(campaign, boss, writer):
    takes(make_speaker(campaign, "male"), 2)
    speaker = make_speaker(campaign, "female")
    [long], short = takes(speaker, 1, 130), takes(speaker, 4)
    asked = {"people": writer.pk, "amount": 3, "unit": "minutes", "answer": "gender=female"}
    browser(boss.user).post(url(campaign, "hand-out/"), asked)
    assert held_by(writer) == {long.pk, short[0].pk, short[1].pk}
    drawn = Job.objects.filter(kind="draw_waveform").values_list("subject", "lane")
    assert list(drawn) == [(long.pk, "slow")]
    assert "Handed Batch 1" in campaign.audit.last().summary


def test_taken_back_work_is_kept_stops_the_open_tab_and_goes_out_first(boss, transcript, writer):
    campaign, saved = boss.campaign, change(transcript, writer, "edit", WORDS)
    takes(transcript.recording.speaker, 1)
    browser(boss.user).post(url(campaign, "move"), {"action": "reassign", "batch": saved.batch_id})
    assert progress.states_and_people(campaign)[0] == {"taken_back": 1}
    batches.hand_out(campaign, None, [writer], 1, "recordings")
    assert writer.transcripts.get().document == WORDS
    stale = editing.Change(uuid.uuid4(), saved.version, WORDS)
    with pytest.raises(Conflict):
        editing.apply(saved.pk, Reviewer(campaign, writer), stale)


def test_one_that_was_moved_unopened_still_opens_on_its_draft(boss, take, writer, checker):
    batches.hand_out(boss.campaign, None, [writer], 1, "recordings")
    batches.reassign(boss, writer.transcripts.all(), checker)
    editing.begin(moved := checker.transcripts.get())
    assert moved.document["segments"][0]["text"] == "a dog runs"


def test_whoever_submitted_never_approves_even_after_reassignment(
    boss, transcript, writer, checker
):
    change(transcript, writer, "submit", WORDS)
    change(transcript, checker, "return", note="Fillers")
    batches.reassign(boss, Transcript.objects.all(), checker)
    change(transcript, checker, "submit")
    for person in (writer, checker):
        assert not access.to_check(Reviewer(boss.campaign, person))
        with pytest.raises(NotAllowed):
            change(transcript, person, "approve")
    assert change(transcript, boss.user, "approve").state == "verified"


def test_nobody_checks_their_own_voice(campaign, writer, checker):
    [own] = takes(make_speaker(campaign, user=checker), 1)
    transcript = change(assign(own, writer), writer, "submit", WORDS)
    assert not access.to_check(Reviewer(campaign, checker))
    with pytest.raises(NotAllowed):
        change(transcript, checker, "approve")


def test_a_removed_reviewers_work_and_checks_are_shown_and_can_be_freed(
    boss, transcript, writer, checker
):
    campaign, client = boss.campaign, browser(boss.user)
    change(transcript, writer, "submit", WORDS)
    change(transcript, checker, "edit")
    assign(takes(transcript.recording.speaker, 1)[0], checker)
    checker.roles.all().delete()
    page = client.get(url(campaign, "progress/")).text
    assert "holds 1 unfinished transcript" in page
    assert "holds 1 unfinished check" in page
    assert not access.to_check(boss)
    client.post(url(campaign, "move"), {"action": "release", "checker": checker.pk})
    client.post(
        url(campaign, "move"), {"action": "reassign", "transcriber": checker.pk, "to": writer.pk}
    )
    assert access.to_check(boss).get() == transcript
    assert "no longer a reviewer" not in client.get(url(campaign, "progress/")).text


@pytest.mark.parametrize(
    "sent", [{}, {"batch": "x"}, {"batch": 10**30}, {"state": "assigned", "to": 0}]
)
def test_a_move_that_names_nothing_real_moves_nothing(boss, transcript, writer, sent):
    sent = sent | {"action": "reassign"}
    page = browser(boss.user).post(url(boss.campaign, "move"), sent, follow=True)
    assert "Choose again" in page.text
    assert held_by(writer) == {transcript.pk}


def test_a_reopened_transcript_comes_back_with_its_note_as_text(boss, take, writer, checker):
    verify(take, writer, checker, *WORDS["segments"])
    history = url(boss.campaign, f"list/{take.uuid}/")
    page = browser(boss.user).post(history, {"note": "<b>nine</b>?"}, follow=True)
    assert "Reopened the verified transcript" in page.text
    assert "&lt;b&gt;nine&lt;/b&gt;?" in browser(writer).get(url(boss.campaign)).text
    assert (writer.transcripts.get().document, progress.verified_ms(boss.campaign)) == (WORDS, 0)


def test_pace_counts_finished_audio_once_with_all_of_its_time(
    campaign, transcript, writer, checker
):
    change(transcript, writer, "edit", WORDS, active_ms=10_000)
    change(transcript, writer, "submit", active_ms=10_000)
    change(transcript, checker, "return", note="Again", active_ms=4_000)
    change(transcript, writer, "submit", active_ms=10_000)
    change(transcript, checker, "approve", active_ms=2_000)
    unfinished = assign(takes(transcript.recording.speaker, 1)[0], writer)
    change(unfinished, writer, "edit", WORDS, active_ms=500_000)
    states, (second, first) = progress.states_and_people(campaign)
    assert (states, progress.verified_ms(campaign)) == ({"verified": 1, "assigned": 1}, 3000)
    assert first.writing == progress.Pace(minutes_an_hour=6, edit_percent=12.5)
    assert second.checking == progress.Pace(minutes_an_hour=30, edit_percent=0)


def test_tags_are_read_as_people_type_them(campaign, boss):
    guidelines.save(campaign, boss.user, "One\r\nTwo", "[noise] [হাসি], long pause;noise,")
    current = guidelines.current(campaign)
    assert (current.text, current.tags) == ("One\nTwo", ["noise", "হাসি", "long_pause"])
    with pytest.raises(Refusal, match="silence nothing"):
        guidelines.save(campaign, boss.user, "One", "Personal")


def test_guidelines_from_a_stale_tab_are_refused(campaign, boss):
    tab, page = browser(boss.user), url(campaign, "guidelines/")
    form = {"text": "Older", "tags": "", "seen": tab.get(page).context["form"]["seen"].value()}
    guidelines.save(campaign, boss.user, "Newer", "")
    assert "out of date" in tab.post(page, form).text
    assert guidelines.current(campaign).text == "Newer"
    form["seen"] = tab.get(page).context["form"]["seen"].value()
    tab.post(page, form)
    assert guidelines.current(campaign).text == "Older"
