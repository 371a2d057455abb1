"""Transcription beside faster-whisper: whisper-base, int8, greedy, one thread each.

Both read the same converted weights in one process, so both have Batao's allocator settings.
Batao also detects the language, and faster-whisper is told it.
"""

import csv
import re
import sys

import jiwer
import numpy as np
from faster_whisper import WhisperModel

from qc.audio.samples import FULL_SCALE, RATE, Clip
from qc.hub import OnHub
from qc.speech.repetition import repetitive
from qc.speech.transcription import MIN_VOICED_S, prepare, transcribe, wrong_language
from qc.speech.whisper.download import PINNED
from qc.speech.whisper.store import folder_of
from qc.weights import ModelFile, fetch
from tests.benchmarks.targets import Targets, cpu_seconds
from tests.qc.sounds import load, measure
from tests.support.needs import SHARED

MODEL = sys.argv[1] if sys.argv[1:] else "openai/whisper-base"
ROUNDS = 2


def clip_of(samples):
    return Clip(samples, measure(samples).speech)


def baseline(name=MODEL):
    url = OnHub(name, PINNED[name][0], "tokenizer.json")
    tokenizer = fetch(ModelFile("whisper.tokenizer.json", PINNED[name][1]["tokenizer.json"], url))
    files = {file.name: file.read_bytes() for file in folder_of(name).iterdir()}
    files["tokenizer.json"] = tokenizer.read_bytes()
    model = WhisperModel(name, device="cpu", compute_type="int8", cpu_threads=1, files=files)
    greedy = {"beam_size": 1, "temperature": 0, "without_timestamps": True}

    def text(clip, language):
        audio = clip.samples.astype(np.float32) / FULL_SCALE
        pieces, _ = model.transcribe(audio, language, **greedy)
        return " ".join(piece.text for piece in pieces)

    return lambda clips, language="en": [text(clip, language) for clip in clips]


def batao(clips):
    return [transcript.text for transcript in transcribe(clips, MODEL, "en")]


def wer(references, texts):
    def plain(text):
        text = re.sub(r"[^a-z0-9']+", " ", text.lower())
        return re.sub(r"\bmrs\b", "missus", re.sub(r"\bmr\b", "mister", text))

    return 100 * jiwer.wer([*map(plain, references)], [*map(plain, texts)])


def speed_and_errors(targets, rows):
    clips = [clip_of(load(SHARED / "speech" / row["file"])) for row in rows]
    seconds = sum(len(clip.samples) for clip in clips) / RATE
    batao(clips[:1])  # sets the allocator before faster-whisper starts its threads
    sides = {"Batao": batao, "faster-whisper": baseline()}
    spent, errors = dict.fromkeys(sides, 0.0), {}
    sides["faster-whisper"](clips[:1])
    for _ in range(ROUNDS):  # turn about, so that a busy machine slows both
        for name, side in sides.items():
            started = cpu_seconds()
            texts = side(clips)
            spent[name] += (cpu_seconds() - started) / ROUNDS
            errors[name] = wer([row["transcript"] for row in rows], texts)
    print(f"{len(clips)} LibriSpeech clips, {seconds:.0f} s")
    for name in sides:
        print(f"{name}: {spent[name] / seconds:.4f} CPU s per audio s, WER {errors[name]:.2f}")
    ratio = spent["Batao"] / spent["faster-whisper"]
    targets.expect(ratio <= 0.5, f"CPU time: {ratio:.2f} of faster-whisper's (at most 0.5)")
    gap = errors["Batao"] - errors["faster-whisper"]
    targets.expect(gap <= 1, f"WER: {gap:+.2f} points (at most +1)")


def accents(rows):
    """Phone recordings of names, addresses and numbers: little for Whisper to tell English by."""
    clips = [clip_of(load(SHARED / "speech" / row["file"])) for row in rows]
    started = cpu_seconds()
    heard = transcribe(clips, MODEL, "en")
    cost = (cpu_seconds() - started) / sum(len(clip.samples) / RATE for clip in clips)
    print(f"{len(clips)} crowd clips in English: {cost:.4f} CPU s per audio s")
    print(f"  noted as wrong_language: {noted(clips, heard, 'en')}")
    print(f"  noted as repetitive: {sum(bool(repetitive(t.text, [], 'en')) for t in heard)}")
    indian = [clip for clip, row in zip(clips, rows, strict=True) if row["language"] == "en-IN"]
    judged = [clip for clip in indian if clip.voiced_s >= MIN_VOICED_S]
    caught = noted(judged, transcribe(judged, MODEL, "hi"), "hi")
    print(f"  Indian English in a Hindi campaign, noted: {caught} of {len(judged)} long enough")


def noted(clips, heard, expected):
    pairs = zip(heard, clips, strict=True)
    return sum(bool(wrong_language(said, expected, clip.voiced_s)) for said, clip in pairs)


def noise(targets):
    clips = [clip_of(load(path)) for path in sorted((SHARED / "noise").iterdir())]
    worded = sum(map(bool, batao(clips)))
    targets.expect(not worded, f"noise clips given any text: {worded} of {len(clips)}")


def main():
    targets = Targets()
    prepare(MODEL)
    with (SHARED / "speech/index.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    speed_and_errors(targets, [row for row in rows if row["transcript"]])
    noise(targets)
    accents([row for row in rows if row["speaker"].startswith("crowd")])
    targets.finish()


if __name__ == "__main__":
    main()
