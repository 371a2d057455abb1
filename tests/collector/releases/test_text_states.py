"""The queries for each state of text agree with the text that a recording is given."""

from itertools import product

from collector.checks.models import Draft
from collector.corpus import selection, texts
from tests.support.releases import licensed, make_sentence, make_speaker, make_take

TRANSCRIPTS = [
    {"state": state, "spans": spans, "personal": personal}
    for state, spans, personal in product(
        ["assigned", "verified"], [None, [[0, 50]]], [None, [[0, 0.05]]]
    )
]


def test_every_mix_of_draft_and_transcript_is_in_one_state(campaign):
    speaker = make_speaker(licensed(campaign))
    campaign.sources.create(name="Old", licence="CC0")  # It adds a negated condition on states.
    batch = campaign.transcript_batches.create(name="First")
    read = {"stimulus": make_sentence(campaign, "Read this."), "is_read": True}
    for kind, fields, style in product(
        [None, *Draft.Kind.values], [None, *TRANSCRIPTS], [{}, read]
    ):
        take = make_take(speaker, 0.1, kind, **style)
        Draft.objects.filter(recording=take).update(kind=kind or "")
        if fields:
            given = {key: value for key, value in fields.items() if value}
            empty = {"speakers": [], "segments": []}
            campaign.transcripts.create(recording=take, batch=batch, document=empty, **given)
    best = texts.texts_of(list(campaign.recordings.values_list("pk", flat=True)))

    def agree(recordings, *states):
        wanted = {pk for pk, text in best.items() if text.state in states}
        return wanted and set(recordings.values_list("pk", flat=True)) == wanted

    for state in texts.IN_STATE:
        choice = selection.Choice(transcript=state, with_unfinished=True)
        assert agree(selection.choose(campaign, choice).recordings, state), state
    by_a_person = campaign.recordings.filter(texts.BY_A_PERSON)
    assert agree(by_a_person, texts.VERIFIED, texts.IMPORTED, texts.READ)
