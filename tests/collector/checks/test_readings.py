"""Takes of a sentence: what checks them, what they earn, and what text they have."""

import pytest

from collector.campaigns.configuration import steps_before_opening
from collector.checks.jobs import COPY_SEARCH
from collector.checks.models import Draft
from collector.corpus import texts
from collector.corpus.selection import releasable
from collector.recognisers.catalogue import default_whisper
from collector.recorder.feedback import READING, feedback_for
from collector.recordings import credit, merges
from collector.recordings.decisions import decide, undo
from collector.recordings.models import Recording
from collector.transcripts import batches, drafts
from tests.collector.checks import test_copy_search as copies
from tests.collector.checks.test_drafting import checked, flags
from tests.support.factories import make_staff, measured
from tests.support.pay import set_rates
from tests.support.releases import licensed, make_sentence, make_speaker, make_take
from tests.support.transcripts import assign, change, document, segment

SENTENCE = "The ferry crosses the river twice before noon, unless the water is high."
OTHER = "my uncle keeps goats and sells milk at a market"


def reading(speaker, sentence):
    return make_take(speaker, 4, stimulus=sentence, is_read=True)


def test_only_other_words_are_noted_however_many_read_the_same(campaign):
    sentence = make_sentence(campaign, SENTENCE)
    first, second = make_speaker(campaign), make_speaker(campaign)
    honest = [reading(speaker, sentence) for speaker in (first, first, second)]
    for take in honest:
        checked(take, "the fairy crosses the river twice before noon unless the water is hi")
    checked(other := reading(second, sentence), OTHER)
    assert [flags(take) for take in [*honest, other]] == [set(), set(), set(), {"misread"}]
    assert texts.texts_of([other.pk])[other.pk].text == SENTENCE
    checked(other, SENTENCE)
    assert flags(other) == set()


def test_a_recogniser_that_disagrees_with_everyone_is_not_believed(campaign):
    sentence = make_sentence(campaign, SENTENCE)
    cheat = make_speaker(campaign)
    for _ in range(11):
        checked(take := reading(cheat, sentence), OTHER)
    assert flags(take) == {"misread"}
    for _ in range(5):
        checked(reading(make_speaker(campaign), sentence), OTHER)
    assert not Recording.objects.filter(flags__name="misread").exists()


@pytest.mark.usefixtures("vad")
@pytest.mark.parametrize(
    ("speed", "both_read", "flag", "status"),
    [
        (0.88, True, "same_rhythm", "accepted"),
        (0.88, False, "duplicate", "held"),
        (1, True, "duplicate", "held"),
    ],
)
def test_rhythm_alone_holds_no_reading(campaign, speed, both_read, flag, status):
    first, later = copies.checked(campaign, copies.audio(1), copies.audio(1, speed))
    Recording.objects.filter(pk__in=[later.pk, first.pk * both_read]).update(is_read=True)
    copies.run(COPY_SEARCH, first, later)
    assert copies.statuses(first, later) == ["accepted", status]
    assert flag in flags(later)


def read_for(speaker, seconds):
    sentence = make_sentence(speaker.campaign, f"Sentence {Recording.objects.count()}.")
    take = measured(speaker, seconds, sentence.pk)
    Recording.objects.filter(pk=take.pk).update(is_read=True)
    credit.settle([take])
    take.refresh_from_db()
    return take


def credited(speaker):
    return list(speaker.recordings.order_by("pk").values_list("credited_ms", flat=True))


def test_by_default_reading_qualifies_nobody_and_the_speaker_is_told(campaign):
    take = read_for(speaker := make_speaker(campaign), 400)
    speaker.refresh_from_db()
    assert (take.status, speaker.credited_ms, speaker.qualified_at) == ("accepted", 0, None)
    assert feedback_for(take, [])["message"] == READING


def test_reading_earns_up_to_the_terms_through_a_rejection_and_a_merge(campaign):
    boss = make_staff(campaign, "coordinator")
    campaign.terms.update(reading_s=10)
    one, twin = make_speaker(campaign), make_speaker(campaign)
    first, *_ = (read_for(one, 6) for _ in range(3))
    measured(one, 20)
    assert credited(one) == [6000, 4000, 0, 20_000]
    decide(campaign, [first], boss, "reject", "misread")
    assert credited(one) == [0, 6000, 4000, 20_000]
    undo(campaign, first, boss)
    read_for(twin, 6)
    merges.merge(twin, one)
    assert (credited(one), credited(twin)) == ([6000, 4000, 0, 20_000], [0])


def test_a_paid_campaign_of_only_sentences_opens_once_reading_can_qualify(campaign):
    campaign.pool.update(retired=True)
    make_sentence(campaign, SENTENCE)
    set_rates(campaign, qualifying_pay=100)
    assert "nobody could earn" in steps_before_opening(campaign)[0]
    campaign.terms.update(reading_s=300)
    assert steps_before_opening(campaign) == []


def test_only_a_misread_sentence_is_handed_out_and_it_opens_on_the_sentence(campaign):
    sentence, speaker = make_sentence(campaign, SENTENCE), make_speaker(campaign)
    checked(reading(speaker, sentence), SENTENCE)
    checked(misread := reading(speaker, sentence), OTHER)
    batches.hand_out(campaign, None, [make_staff(campaign, "reviewer")], 9, batches.RECORDINGS)
    assert [each.pk for each in campaign.transcripts.all()] == [misread.pk]
    rows = drafts.baseline_of(misread)["document"]["segments"]
    assert " ".join(row["text"] for row in rows) == SENTENCE


def test_notes_that_were_taken_back_return_once_the_recogniser_proves_good(campaign):
    sentence, people = make_sentence(campaign, SENTENCE), []
    for said in (SENTENCE, OTHER):
        people.append(speaker := make_speaker(campaign))
        for _ in range(5):
            checked(reading(speaker, sentence), said)
    noted = people[1].recordings.filter(flags__name="misread")
    assert noted.count() == 0
    for _ in range(10):
        checked(reading(make_speaker(campaign), sentence), SENTENCE)
    assert noted.count() == 5


def test_long_sessions_do_not_let_one_person_switch_off_the_check(campaign):
    sentence = make_sentence(campaign, SENTENCE)
    for speaker in [make_speaker(campaign) for _ in range(5)]:
        fields = {"speaker": speaker, "stimulus": sentence, "is_read": True}
        for _ in range(100):
            take = campaign.recordings.create(language="en", size=1, **fields)
            Draft.objects.create(recording=take, model=default_whisper(), agreement=1, pieces=[])
    cheat = make_speaker(campaign)
    for _ in range(6):
        checked(reading(cheat, sentence), OTHER)
    assert cheat.recordings.filter(flags__name="misread").count() == 6


def test_a_misread_take_is_released_once_its_transcript_is_verified(campaign):
    speaker, sentence = make_speaker(licensed(campaign)), make_sentence(campaign, SENTENCE)
    checked(take := reading(speaker, sentence), OTHER)
    writer, checker = make_staff(campaign, "reviewer"), make_staff(campaign, "reviewer")
    words = document(segment(0, 0, 1500, OTHER))
    transcript = change(assign(take, writer), writer, "submit", words)
    assert not releasable(campaign).exists()
    change(transcript, checker, "approve")
    assert releasable(campaign).get() == take


def test_a_note_that_returns_does_not_unsettle_a_persons_decision(campaign):
    sentence = make_sentence(campaign, SENTENCE)
    take = make_take(make_speaker(licensed(campaign)), 12, stimulus=sentence, is_read=True)
    checked(take, OTHER)
    decide(campaign, [take], make_staff(campaign, "reviewer"), "accept", "")
    campaign.recordings.update(status="accepted")  # The factory runs no fast check.
    assert take in releasable(campaign)
    for said, times in (OTHER, 2), (SENTENCE, 10):
        for _ in range(times):
            checked(reading(make_speaker(campaign), sentence), said)
    assert take in releasable(campaign)


def test_notes_return_to_those_who_have_left_the_window(campaign):
    sentence, takes = make_sentence(campaign, SENTENCE), []
    for said in [SENTENCE] * 20 + [OTHER] * 6 + [SENTENCE] * 20:
        checked(take := reading(make_speaker(campaign), sentence), said)
        takes += [take] * (said == OTHER)
    assert [it.flags.filter(name="misread").count() for it in takes] == [1] * 6


def test_a_cheat_among_many_at_once_is_still_noted(campaign):
    sentence = make_sentence(campaign, SENTENCE)
    honest = [make_speaker(campaign) for _ in range(21)]
    for speaker in honest * 3:
        checked(reading(speaker, sentence), SENTENCE)
    for cheat in make_speaker(campaign), make_speaker(campaign):
        for _ in range(5):
            checked(reading(cheat, sentence), OTHER)
    assert campaign.recordings.filter(flags__name="misread").count() == 10
