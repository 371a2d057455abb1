import json

import pytest
from click.testing import CliRunner

from collector.cli.evaluate import command

SAID = "u1 A dog runs.\nu2 on the grass today\n"
TURN = "SPEAKER a 1 {} {} <NA> <NA> {} <NA> <NA>\n"


@pytest.fixture
def evaluate(tmp_path):
    def run(*texts, options=("--json",), suffix="txt"):
        arguments = list(options)
        for number, text in enumerate(texts):
            (path := tmp_path / f"{number}.{suffix}").write_bytes(text.encode())
            arguments += ["--hypothesis" if number else "--reference", str(path)]
        return CliRunner().invoke(command, arguments)

    return run


@pytest.mark.parametrize(
    "written",
    [
        "u2 on the glass today\nu1 a dog runs",
        "\ufeffid\ttext\r\nu1\ta dog runs\r\n\r\n u2\xa0on the\u2028glass today \r\n",
    ],
)
def test_rates(evaluate, written):
    result = json.loads(evaluate(SAID, written).stdout)
    assert (result["wer"], result["cer"]) == (1 / 7, 1 / 28)


FORMATS = {
    "csv": 'file_name;Transcript\r\nclips/u1.wav;"a dog; runs"\r\n'
    "clips/u2.wav;on the glass today\r\n",
    "jsonl": '{"audio_filepath": "/data/u1.wav", "text": "x", "pred_text": "a dog runs"}\n'
    '{"audio_filepath": "/data/u2.wav", "text": "x", "pred_text": "on the glass today"}\n',
    "trn": "a dog runs (u1)\non the glass today (u2)\n",
    "stm": ";; A comment\nu2 1 ann 2.0 3.5 <o,f0,female> glass today\nu2 1 ann 0.0 2.0 on the\n"
    "u1 1 bo 0.0 1.0 a dog runs\nu1 1 bo 1.0 2.0 ignore_time_segment_in_scoring\n",
}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_rate_whatever_its_name(evaluate, kind):
    for suffix in kind, "txt":
        plain = evaluate(FORMATS[kind], FORMATS[kind], suffix=suffix)
        assert json.loads(plain.stdout)["wer"] == (3.5 if kind == "jsonl" else 0)
    done = evaluate(SAID, FORMATS[kind])
    assert (json.loads(done.stdout)["wer"], done.stderr) == (1 / 7, "")


def test_a_first_word_is_never_taken_for_an_id_unannounced(evaluate):
    said, written = "two dogs running\nএক দিন\n", "two cats running\nএক দিন\n"
    assert "first word of each line was taken for its id" in evaluate(said, written).stderr
    by_line = ("--json", "--by-line")
    done = evaluate(said, written, options=by_line)
    assert (json.loads(done.stdout)["wer"], done.stderr) == (0.2, "")
    assert json.loads(evaluate(said, "\nএক দিন", options=by_line).stdout)["wer"] == 0.6
    assert "cannot be paired" in evaluate(said, "two cats", options=by_line).stderr
    assert "may be an id" in evaluate(SAID, SAID, options=by_line).stderr


@pytest.mark.parametrize(
    ("normaliser", "said", "written", "wer"),
    [
        (
            "whisper-english",
            "Um, Mr. Ray's twenty colours won't",
            "mister ray is 20 colors will not",
            0,
        ),
        ("indic", "हिन्दी ज़रूर हाँ", "हिंदी जरूर हां", 0),
        ("indic", "পড়া কাল ৫", "পডা কুল 5", 2 / 3),
    ],
)
def test_a_normaliser_folds_only_its_variants(evaluate, normaliser, said, written, wer):
    done = evaluate(f"u1 {said}", f"u1 {written}", options=("--json", "--normaliser", normaliser))
    assert (json.loads(done.stdout)["wer"], done.stderr) == (wer, "")
    assert json.loads(evaluate(f"u1 {said}", f"u1 {written}").stdout)["wer"] > 0


def test_the_english_normaliser_warns_of_text_with_vowel_signs(evaluate):
    done = evaluate("u1 কাল", "u1 কুল", options=("--normaliser", "whisper-english"))
    assert "drops vowel signs" in done.stderr


def test_ids_on_one_side_are_reported(evaluate):
    done = evaluate(SAID, SAID, "u1 a dog runs\nu3 more")
    whole, part = json.loads(done.stdout)["systems"]
    assert (whole["wer"], part["wer"], part["missing"], part["extra"]) == (0, 4 / 7, ["u2"], ["u3"])
    assert "u2" in done.stderr
    assert "u3" in done.stderr
    assert "57.14%" in evaluate(SAID, "u1 a dog runs\nu2", options=()).stdout


def test_a_hypothesis_of_ids_alone_is_pointed_out(evaluate):
    assert "has no words" in evaluate(SAID, "u1\nu2").stderr


def test_rttm_gives_der(evaluate):
    done = evaluate(TURN.format(0, 6, "a") + TURN.format(6, 4, "b"), TURN.format(1, 9, "x"))
    assert json.loads(done.stdout)["der"] == 0.5


@pytest.mark.parametrize(
    ("said", "written", "cause"),
    [
        (SAID, "u1 a\nu1 b", "line 2: the id u1 is there twice"),
        (SAID, "u1,a dog", 'A table needs a header with "id" and "text"'),
        (SAID, "x a dog", "no id in common"),
        (SAID, "", "no lines"),
        ("the dog runs\nthe cat sits", "a b", "--by-line"),
        (SAID, '{"id": "u1", "text": "a"}\n{"id": "u2"', "line 2: it is not valid JSON"),
        (SAID, '{"id": "u1", "pred_text": "a"}\n{"id": "u2", "text": "b"}', 'are in "text"'),
        (SAID, "a { dog / log } (u1)", "choose one of the words"),
        ("u1 [noise]", "u1 a", "no words"),
        (SAID, TURN.format(0, 1, "a"), "is RTTM"),
        (TURN.format(0, 1, "a"), TURN.format("0,5", 1, "a"), "line 1: start and duration"),
    ],
)
def test_bad_files_name_their_cause(evaluate, said, written, cause):
    done = evaluate(said, written)
    assert done.exit_code == 1
    assert cause in done.stderr
