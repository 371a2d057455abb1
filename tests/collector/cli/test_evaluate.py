import json

import pytest
from click.testing import CliRunner

from collector.cli.evaluate import command

SAID = "u1 A dog runs.\nu2 on the grass today\n"
TURN = "SPEAKER a 1 {} {} <NA> <NA> {} <NA> <NA>\n"


@pytest.fixture
def evaluate(tmp_path):
    def run(*texts, options=("--json",)):
        arguments = list(options)
        for number, text in enumerate(texts):
            (path := tmp_path / f"{number}.txt").write_bytes(text.encode())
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


def test_ids_on_one_side_are_reported(evaluate):
    done = evaluate(SAID, SAID, "u1 a dog runs\nu3 more")
    whole, part = json.loads(done.stdout)["systems"]
    assert (whole["wer"], part["wer"], part["missing"], part["extra"]) == (0, 4 / 7, ["u2"], ["u3"])
    assert "u2" in done.stderr
    assert "u3" in done.stderr
    assert "57.14%" in evaluate(SAID, "u1 a dog runs\nu2", options=()).stdout


def test_rttm_gives_der(evaluate):
    done = evaluate(TURN.format(0, 6, "a") + TURN.format(6, 4, "b"), TURN.format(1, 9, "x"))
    assert json.loads(done.stdout)["der"] == 0.5


@pytest.mark.parametrize(
    ("said", "written", "cause"),
    [
        (SAID, "u1 a\nu1 b", "line 2: the id u1 is there twice"),
        (SAID, "u1,a dog", "not CSV"),
        (SAID, "x a dog", "no id in common"),
        (SAID, "", "no lines"),
        ("u1 [noise]", "u1 a", "no words"),
        (SAID, TURN.format(0, 1, "a"), "is RTTM"),
        (TURN.format(0, 1, "a"), TURN.format("0,5", 1, "a"), "line 1: start and duration"),
    ],
)
def test_bad_files_name_their_cause(evaluate, said, written, cause):
    done = evaluate(said, written)
    assert done.exit_code == 1
    assert cause in done.stderr
