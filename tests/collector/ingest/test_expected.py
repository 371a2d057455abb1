"""Each row of shared/data/collections/expected.tsv, through the commands."""

import json

import pytest
from click.testing import CliRunner

from collector.cli.evaluate import command as evaluate
from collector.recordings.models import Recording
from tests.support import needs

SIDES = {"origin__channel": [0, 1], "speaker": ["a", "b"]}
SIDES |= {"draft__text": ["left words", "right words"]}
# For each collection, the values of its recordings in order.
RIGHT = {
    "librispeech": {
        "speaker": ["19", "19"],
        "draft__text": ["SOME WORDS HERE 13", "SOME WORDS HERE 14"],
    },
    "textgrid": {"speaker": ["A"], "draft__pieces": [[[0, 2, "hello there", "0"]]]},
    "line-index": {"draft__text": ["ഇത് ഒരു വാക്യം 7", "ഇത് ഒരു വാക്യം 8"]},
    "ljspeech": {
        "draft__text": ["It was 1850, he said."] * 2,
        "draft__standard_text": ["It was eighteen fifty, he said."] * 2,
    },
    "parquet": {
        "language": ["hi"],
        "draft__text": ["one two"],
        "speaker": ["p1"],
        "speaker__gender": ["female"],
        "speaker__answers": [{"district": "Araria"}],
    },
    "speakers-sheet": {
        "speaker": ["p1", "p2"],
        "speaker__gender": ["female", "male"],
        "speaker__age_band": ["23", "41"],
    },
    "two-texts": {
        "language": ["hi", "ta"],
        "draft__text": ["मतलब हम जा रए हैं", "வணக்கம் ங்க"],
        "draft__standard_text": ["मतलब हम जा रहे हैं", "வணக்கம்"],
        "speaker__age_band": ["18-30", "60+"],
    },
    "two-channels": SIDES,
    "kaldi-channels": SIDES,
    "kaldi-sox": {"draft__text": ["hello there"]},
    "kaldi-sphere": {"draft__text": ["hello there"]},
}
SCORING = [
    "scoring/lines-ref.txt against lines-hyp.txt",
    "scoring/ref.txt against hyp.csv, or hyp.jsonl",
]


@pytest.fixture
def collections():
    return needs.shared("collections")


def test_every_row_is_tested(collections):
    _header, *rows = (collections / "expected.tsv").read_text().splitlines()
    assert {row.split("\t")[0] for row in rows} == {*RIGHT, *SCORING}


@pytest.mark.usefixtures("vad")
@pytest.mark.parametrize("name", RIGHT)
def test_a_collection_comes_in_whole(collections, campaign, ingest, name):
    for code in RIGHT[name].get("language", ()):
        campaign.languages.create(code=code, name=code)
    assert ingest(collections / name, "--json")["problems"] == []
    recordings = Recording.objects.order_by("pk")
    found = {field: list(recordings.values_list(field, flat=True)) for field in RIGHT[name]}
    if "speaker" in found:
        found["speaker"] = [it.speaker.imported_as.partition(":")[2] for it in recordings]
    assert found == RIGHT[name]


def test_the_scoring_files(collections):
    def score(reference, hypothesis, *options):
        paths = [str(collections / "scoring" / it) for it in (reference, hypothesis)]
        arguments = ["--reference", paths[0], "--hypothesis", paths[1], "--json", *options]
        return CliRunner().invoke(evaluate, arguments)

    for given in [
        ("lines-ref.txt", "lines-hyp.txt", "--by-line"),
        ("ref.txt", "hyp.csv"),
        ("ref.txt", "hyp.jsonl"),
    ]:
        assert json.loads(score(*given).stdout)["wer"] == 0.2
    assert "--by-line" in score("lines-ref.txt", "lines-hyp.txt").stderr
