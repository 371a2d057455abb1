"""A segment's second text, in standard spelling, from a draft to a release."""

import json

import pytest

from collector.checks.models import Draft
from collector.releases.clips import FORMS
from collector.transcripts import batches, drafts
from collector.transcripts.masking import Mask
from collector.transcripts.models import Revision
from tests.support.releases import export, finished_archive, make_take, metadata
from tests.support.transcripts import Tab, change, document, segment, verify

GOING = segment(0, 0, 1500, "gonna go", standard_text="going to go")
NAME = segment(1, 1500, 2500, "Meena", standard_text="Mina", personal=True)
PLAIN = segment(2, 2500, 3000, "yes", 1)


def lines(document):
    return [(it.get("standard_text"), "standard_stale" in it) for it in document["segments"]]


def test_a_draft_opens_with_its_lines_and_those_cut_by_a_guess_are_stale(take):
    drafted = Draft.objects.filter(recording=take)
    drafted.update(standard_text="A dog runs.\n")
    assert lines(drafts.baseline_of(take)["document"]) == [("A dog runs.", False), (None, False)]
    drafted.update(pieces=[], standard_text="a dog runs call me on 55")
    segments = drafts.baseline_of(take)["document"]["segments"]
    assert [it["text"] for it in segments] == ["a dog runs call", "me on five five"]
    assert lines({"segments": segments}) == [("a dog runs call", False), ("me on 55", True)]


def test_the_api_keeps_a_line_and_passes_on_none_that_is_unchecked(take, transcript, writer):
    tab = Tab(writer, take)
    for wrong in ({"standard_text": None}, {"standard_text": "x" * 20_001}, {"standard": "x"}):
        assert tab.send(document(GOING | wrong)) == "invalid_document"
    blank = PLAIN | {"standard_text": " \n", "standard_stale": True}
    assert tab.send(document(GOING | {"standard_stale": False}, blank)) == "assigned"
    assert Tab(writer, take).opened["document"] == document(GOING, PLAIN)
    assert tab.send(document(GOING | {"standard_stale": True}), "submit") == "standard_stale"
    assert tab.send(document(GOING | {"text": ""}, PLAIN), "submit") == "no_words"
    assert tab.send(document(GOING, NAME | {"standard_stale": True}), "submit") == "submitted"


def test_changing_only_a_line_is_a_correction(transcript, writer, checker):
    change(transcript, writer, "submit", document(GOING))
    change(transcript, checker, "approve", document(GOING | {"standard_text": "Going to go."}))
    assert transcript.revisions.last().action == Revision.Action.CORRECT


def test_the_guidelines_ask_for_it(client, boss, take, transcript, writer):
    client.force_login(boss.user)
    assert Tab(writer, take).opened["standard_spelling"] is False
    page = "/console/trial/transcripts/guidelines/"
    seen = client.get(page).context["form"]["seen"].value()
    client.post(page, {"text": "Both.", "standard_spelling": "on", "seen": seen})
    assert Tab(writer, take).opened["standard_spelling"] is True


@pytest.mark.parametrize(
    ("start", "text", "fields", "is_kept"),
    [
        (2500, "and so", {"standard_text": "And so."}, True),
        (2500, "and so", {"standard_text": "Mina, so"}, False),
        (2500, "and so", {"standard_text": "meena so"}, False),
        (2500, "and so", {"standard_text": "Meenaa so", "standard_stale": True}, False),
        (9000, "and so", {"standard_text": "Mina and so"}, False),
        (9000, "and so", {"standard_text": "And so.", "standard_stale": True}, True),
    ],
)
def test_a_line_that_may_hold_a_marked_word_goes(start, text, fields, is_kept):
    marked = document(NAME, segment(2, start, start + 500, text, **fields))
    erased = Mask(marked).own_document(marked)
    assert ["standard_text" in it for it in erased["segments"]] == [False, is_kept]
    assert Mask(erased).own_document(erased) == erased


def test_a_marked_line_goes_even_if_another_segment_has_the_same():
    marked = document(NAME, segment(2, 9000, 9500, "Mina", standard_text="Mina"))
    for masked in (Mask(marked).own_document(marked), Mask(marked).document(marked)):
        assert lines(masked) == [(None, False), ("Mina", False)]


def test_a_mark_hides_the_drafts_line_until_it_is_lifted(take, transcript, writer):
    drafted = Draft.objects.filter(recording=take)
    drafted.update(standard_text="A dog runs.\nCall Mina.")
    change(transcript, writer, "edit", document(GOING, NAME))
    assert drafted.get().standard_text == ""
    change(transcript, writer, "edit", document(GOING, NAME | {"personal": False}))
    assert drafted.get().standard_text == "A dog runs.\nCall Mina."


def test_a_recall_keeps_the_other_lines_and_happens_once(campaign, take, writer, checker, boss):
    transcript = verify(take, writer, checker, GOING, NAME | {"personal": False}, PLAIN)
    release = finished_archive(campaign).release
    batches.reopen(boss, transcript, "Mark the name.")
    change(transcript, writer, "submit", document(GOING, NAME, PLAIN))
    assert release.items.get().content["standard_texts"] == ["going to go", "", ""]
    change(transcript, checker, "approve")
    assert release.items.get().content["standard_texts"] == ["going to go", "", ""]
    assert release.withdrawn.count() == 1
    assert transcript.revisions.last().action == Revision.Action.APPROVE


def test_a_name_that_only_the_line_kept_is_recalled(campaign, take, writer, checker, boss):
    unheard_of = GOING | {"standard_text": "going to go Meenakshi"}
    transcript = verify(take, writer, checker, unheard_of, NAME)
    release = finished_archive(campaign).release
    batches.reopen(boss, transcript, "The second line has the name.")
    change(transcript, writer, "submit", document(GOING, NAME))
    assert release.withdrawn.count() == 1
    kept = [release.items.get().content, *transcript.revisions.values_list("document")]
    assert "Meenakshi" not in json.dumps(kept)


def test_every_form_cuts_both_texts_alike(campaign, take, writer, checker, tmp_path):
    # Two people at once, whose words sort one way as said and the other way as spelt.
    together = segment(3, 0, 1500, "gone", 1, standard_text="has gone")
    take.segments.all().delete()
    for start, end in ((0, 2.5), (2.5, 3)):
        take.segments.create(start_s=start, end_s=end)
    verify(take, writer, checker, GOING, together, NAME, PLAIN)
    make_take(take.speaker, text="only a draft")
    spelt = {"gonna go": "going to go", "gone": "has gone", "only a draft": ""}
    for form in FORMS:
        export(campaign, tmp_path / form, form=form)
        rows = metadata(tmp_path / form)
        assert len(rows) >= 2
        for row in rows:
            expected = row["text"]
            for said, written in reversed(spelt.items()):
                expected = expected.replace(said, written)
            assert row["standard_text"] == expected, form


def test_layouts_with_tables_of_their_own_have_it(campaign, take, writer, checker, tmp_path):
    verify(take, writer, checker, GOING, PLAIN)
    make_take(take.speaker, text="only a draft")
    for layout in ("kaldi", "commonvoice", "sstt", "turns"):
        export(campaign, tmp_path / layout, layout)

    def read(pattern):
        return [path.read_text() for path in sorted(tmp_path.glob(pattern))]

    [kaldi], [tsv] = read("kaldi/data/*/standard_text"), read("commonvoice/*.tsv")
    words = [line.partition(" ")[2] for line in kaldi.splitlines()]
    assert words == ["going to go yes", "only a draft"]
    last = [line.split("\t")[-1] for line in tsv.splitlines()]
    assert last == ["standard_text", "going to go yes", ""]
    timed = [json.loads(each)["segments"] for each in read("sstt/sstt/*")]
    assert [[it.get("standard_text") for it in each] for each in timed] == [
        ["going to go", "yes"],
        [None],
    ]
    assert "in standard spelling: 1." in read("kaldi/README.md")[0]
    assert "standard" not in "".join(read("turns/clips.jsonl") + read("turns/README.md"))
