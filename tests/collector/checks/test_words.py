"""What the deep lane makes of a take's words. The drafts here are given, not heard."""

from unittest import mock

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from collector.checks import deep_lane, same_words
from collector.checks.voices import summarise
from collector.recordings.models import SpeakerChecks
from qc.flags import explain
from qc.speech.pipeline import ModelOutputs
from qc.speech.transcript import Transcript
from stimuli.models import Stimulus
from tests.qc.models import sentence_model
from tests.support.factories import make_campaign, make_team, measured, run_jobs
from tests.support.pay import make_speaker, set_rates, waits_for

SCRIPT = (
    "A farmer in a turban drives two white bullocks across a muddy field while his daughter "
    "scatters grain for the hens and a crow sits on the scarecrow."
)
MISHEARD = SCRIPT.replace("turban", "turbine").replace("daughter", "Daughter")
QUESTION = "How would you teach someone to ride a bicycle?"
ANSWER = (
    "I would take them to an empty ground, lower the seat, hold it from behind, and tell them to "
    "pedal and look straight."
)


@pytest.fixture(autouse=True)
def with_the_model():
    sentence_model()


@pytest.fixture
def stimuli(campaign):
    return list(Stimulus.objects.order_by("pk").values_list("pk", flat=True))


def new_take(campaign, stimulus=None, team=None):
    return measured(make_speaker(campaign, 0, team, payable=False), 20, stimulus)


def result_of(take, text):
    transcript = Transcript(text, [], "en", 1.0, "given")
    return deep_lane._build_result(take, ModelOutputs(transcript, None, None, None))


def drafted(take, text):
    with transaction.atomic():
        deep_lane._store(take, result_of(take, text))
    return take


def noted(take, name="same_words"):
    return take.flags.filter(name=name).values_list("evidence", flat=True).first()


def test_a_speaker_who_answers_no_question_waits_for_a_person(campaign, stimuli):
    set_rates(campaign)
    Stimulus.objects.update(text=QUESTION)
    for text, waits in (ANSWER, False), (SCRIPT, True):
        speaker = make_speaker(campaign, 0)
        SpeakerChecks.objects.create(speaker=speaker, campaign=campaign)
        take = drafted(measured(speaker, 300, stimuli[0]), text)
        summarise(speaker)
        assert ("speech" in waits_for(speaker)) == waits
    assert "not seem to answer" in explain("off_topic", noted(take, "off_topic"))


def test_flags_are_withdrawn_when_a_question_turns_out_to_be_open(campaign, stimuli):
    Stimulus.objects.update(text="What happened on your street last week?")
    first = drafted(new_take(campaign, stimuli[0]), "Grate the carrots and boil them in milk. " * 3)
    assert noted(first, "off_topic")
    for text in (
        "Prime numbers have exactly two divisors each. ",
        "Multiply the fraction by the same number. ",
        "Add turmeric and stir the lentils well. ",
    ):
        drafted(new_take(campaign, stimuli[0]), text * 3)
    run_jobs(["deep"])
    assert not noted(first, "off_topic")


@pytest.mark.parametrize("order", ["in turn", "later first", "side by side"])
def test_the_later_take_is_noted_in_whatever_order_they_are_drafted(campaign, stimuli, order):
    first, second = new_take(campaign, stimuli[0]), new_take(campaign, stimuli[1])
    work = [(first, SCRIPT), (second, MISHEARD)][:: -1 if order == "later first" else 1]
    if order == "side by side":
        for take, result in [(take, result_of(take, text)) for take, text in work]:
            deep_lane._store(take, result)
    else:
        for take, text in work:
            drafted(take, text)
    assert noted(first) is None
    assert noted(second)["of"] == str(first.uuid)
    assert "said by another speaker" in explain("same_words", noted(second))


def test_the_note_outlives_a_new_check_and_keeps_nothing_of_an_erased_take(campaign):
    first, second = drafted(new_take(campaign), SCRIPT), drafted(new_take(campaign), MISHEARD)
    flag = second.flags.get(name="same_words")
    drafted(first, SCRIPT), drafted(second, MISHEARD)
    assert second.flags.get(name="same_words").pk == flag.pk
    first.delete()
    assert noted(second)["phrase"] in MISHEARD
    assert noted(second)["phrase"] not in SCRIPT
    assert noted(drafted(second, MISHEARD)) is None


def test_ones_own_words_a_copy_of_them_and_another_campaign_cast_no_doubt(campaign):
    drafted(new_take(make_campaign("other", 1)), SCRIPT)
    first, merged = drafted(new_take(campaign), SCRIPT), make_speaker(campaign, 0, payable=False)
    merged.merged_into = first.speaker
    merged.save()
    drafted(measured(make_speaker(campaign, 0, payable=False), 20, holds="duplicate"), SCRIPT)
    again = [drafted(measured(speaker, 20), SCRIPT) for speaker in (first.speaker, merged)]
    assert [noted(take) for take in (first, *again)] == [None] * 3


def test_reciting_the_captions_is_noted_unless_the_check_is_off(campaign, stimuli):
    Stimulus.objects.update(kind="picture", text="", captions=[SCRIPT])
    take = drafted(new_take(campaign, stimuli[0]), MISHEARD)
    assert noted(take)["reason"] == "captions"
    take.campaign.checks_off = ["same_words"]
    assert noted(drafted(take, MISHEARD)) is None


@mock.patch.object(same_words, "NEAREST", 1)
def test_a_script_is_found_long_after_by_its_stimulus_its_team_or_an_earlier_note(
    campaign, stimuli
):
    def much_later(stimulus, team=None):
        drafted(new_take(campaign), ANSWER[:20])
        return drafted(new_take(campaign, stimulus, team), SCRIPT)

    team = make_team(campaign)
    drafted(new_take(campaign, stimuli[0], team), SCRIPT)
    assert not noted(much_later(stimuli[1]))
    for link in [stimuli[0]], [stimuli[2], team]:
        take = much_later(*link)
        assert take.flags.filter(name="same_words").delete()[0]
    much_later(stimuli[0])
    assert noted(much_later(stimuli[3]))


@pytest.mark.sqlite_plans
def test_no_query_reads_or_sorts_a_whole_campaign(campaign, stimuli):
    drafted(new_take(campaign, stimuli[0]), SCRIPT)
    take = new_take(campaign, stimuli[0], make_team(campaign))
    with CaptureQueriesContext(connection) as queries:
        result_of(take, SCRIPT)
    assert queries
    for query in queries:
        rows = connection.cursor().execute(f"EXPLAIN QUERY PLAN {query['sql']}")
        plan = " ".join(row[-1] for row in rows)
        assert "SCAN" not in plan.replace("SCAN translations_", "")  # A row for each language.
        assert not ("campaign_id=?" in plan and "TEMP B-TREE" in plan)
