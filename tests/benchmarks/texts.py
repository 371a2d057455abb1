"""Texts for the benchmarks of words: real ones, Whisper's drafts, and model-written takes."""

import csv
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

import stimuli
from qc.audio.samples import Clip
from qc.speech.transcription import DEFAULT_MODEL, transcribe
from tests.qc.sounds import load, measure
from tests.support.needs import SHARED

STARTER = Path(stimuli.__file__).parent / "starter"
WRITTEN = tomllib.loads(Path(__file__).with_name("written_takes.toml").read_text())


def index(folder):
    with (SHARED / folder / "index.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@cache
def drafts(folder, names, language):
    """What the default Whisper writes for these files of a shared folder."""
    clips = [
        Clip(each, measure(each).speech) for each in (load(SHARED / folder / n) for n in names)
    ]
    return [said.text for said in transcribe(clips, DEFAULT_MODEL, language)]


def drafts_of(folder, rows, language):
    return drafts(folder, tuple(row["file"] for row in rows), language)


def described_pictures():
    """Each starter picture's captions, with two model-written descriptions that wander."""
    captions = defaultdict(list)
    with (STARTER / "pictures/captions.csv").open() as file:
        for row in csv.DictReader(file):
            captions[Path(row["image"]).stem].append(row["caption"])
    return [(captions[name], texts) for name, texts in WRITTEN["descriptions"].items()]


def answered_questions():
    """Each starter question, with two model-written answers."""
    with (STARTER / "questions.csv").open() as file:
        questions = [row["question"] for row in csv.DictReader(file)]
    return [
        (next(each for each in questions if each.startswith(start)), texts)
        for start, texts in WRITTEN["answers"].items()
    ]


def other_speech():
    """The words of real speech that is about no picture and answers no question, by kind."""
    meetings = tuple(sorted(path.name for path in (SHARED / "meetings").glob("*.flac")))
    texts = {
        "audiobooks": [row["transcript"] for row in index("speech")],
        "read sentences": [row["text"].lower() for row in index("learners")],
        "meetings": drafts("meetings", meetings, "en"),
        "a song": drafts("voices-nearby", ("song_lets_go_fishin.ogg",), "en"),
    }
    return {kind: " ".join(each).split() for kind, each in texts.items()}
