"""The default Whisper in Indian languages: cost and errors beside faster-whisper, and notes.

Speakers with even numbers chose every setting. Only those with odd numbers are scored.
Both sides are set up as in `bench_transcripts`, and take turns on the deep lane's batches of eight.
"""

import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import chain

import jiwer
import numpy as np
import regex

from qc.audio.samples import RATE, Clip
from qc.speech.languages import in_wrong_script
from qc.speech.pipeline import ModelOutputs, findings
from qc.speech.transcript import Transcript
from qc.speech.transcription import DEFAULT_MODEL, MIN_VOICED_S, transcribe
from tests.benchmarks import texts
from tests.benchmarks.bench_transcripts import baseline, clip_of, wer
from tests.benchmarks.indian_drafts import among_strangers
from tests.benchmarks.targets import Targets, cpu_seconds
from tests.qc.sounds import load
from tests.support.needs import SHARED

BATCH = 8
CHEATS, CHEAT_S = 3, 40


@dataclass
class Take:
    speaker: str
    clip: Clip
    reference: str | None
    draft: Transcript | None = None


def takes_of(folder, rows, text="text"):
    return [
        Take(r["speaker"], clip_of(load(SHARED / folder / r["file"])), r.get(text)) for r in rows
    ]


def held_out(folder, language):
    rows = [row for row in texts.index(folder) if row.get("language", language) == language]
    return takes_of(folder, [row for row in rows if int(row["speaker"][-1]) % 2])


def seconds(takes):
    return sum(len(take.clip.samples) for take in takes) / RATE


def draft(takes, language):
    """Give each take Batao's draft, and return the CPU time."""
    started = cpu_seconds()
    for at in range(0, len(takes), BATCH):
        batch = takes[at : at + BATCH]
        drafts = transcribe([take.clip for take in batch], DEFAULT_MODEL, language)
        for take, said in zip(batch, drafts, strict=True):
            take.draft = said
    return cpu_seconds() - started


def cer(references, drafts):
    def plain(text):
        text = unicodedata.normalize("NFC", text).lower()
        return " ".join(regex.sub(r"[\p{P}\p{S}]", " ", text).split())

    return 100 * jiwer.cer([*map(plain, references)], [*map(plain, drafts)])


def side_by_side(targets, peer, name, takes, language):
    ours = theirs = 0.0
    written = []
    for at in range(0, len(takes), BATCH):
        batch = takes[at : at + BATCH]
        ours += draft(batch, language)
        started = cpu_seconds()
        written += peer([take.clip for take in batch], language)
        theirs += cpu_seconds() - started
    most, measure, unit = (1 / 3, wer, "WER") if language == "en" else (1 / 2, cer, "CER")
    audio_s = seconds(takes)
    targets.expect(
        ours <= most * theirs,
        f"{name}, {len(takes)} clips, {audio_s:.0f} s: {ours / audio_s:.3f} CPU s per audio s "
        f"against {theirs / audio_s:.3f}, or {ours / theirs:.2f} of it (at most {most:.2f})",
        name=f"{name} CPU time beside faster-whisper's",
        value=ours / theirs,
    )
    if takes[0].reference:
        references = [take.reference for take in takes]
        own, other = (
            measure(references, [t.draft.text for t in takes]),
            measure(references, written),
        )
        targets.expect(
            own <= other + 2,
            f"{name}: {unit} {own:.1f} against {other:.1f} (within 2)",
            name=f"{name} {unit} over faster-whisper's",
            value=own - other,
        )


def notes(takes, language):
    """Return the names of each take's notes. A speaker's earlier takes are compared too."""
    earlier, found = defaultdict(list), []
    for take in takes:
        outputs = ModelOutputs(take.draft, None, None, None)
        noted = findings(outputs, language, take.clip.voiced_s, earlier[take.speaker])
        found.append([finding.name for finding in noted])
        earlier[take.speaker].append(take.draft.text)
    return found


def honesty(targets, name, takes, language, must_keep):
    kept = [take.draft.text for take in takes if take.draft.text]
    faults = Counter(take.draft.fault for take in takes if take.draft.fault)
    wrong = sum(in_wrong_script(text, language) for text in kept)
    targets.expect(
        not wrong and len(kept) >= must_keep * len(takes),
        f"{name}, {len({take.speaker for take in takes})} speakers: {len(kept)} of {len(takes)} "
        f"keep a draft (at least {must_keep:.0%}), {wrong} in the wrong script; {dict(faults)}",
    )
    noted = notes(takes, language)
    # No two clips share a picture, so five others stand in for a picture's other speakers.
    draws = among_strangers(kept, language, 5) if len(kept) > 5 else []
    off_topic = sum(map(bool, draws))
    share = sum(map(bool, noted)) / len(takes) + off_topic / max(1, len(draws))
    targets.expect(
        share <= 0.02,
        f"{name}: {share:.1%} noted (at most 2%): {dict(Counter(chain(*noted)))}, "
        f"off_topic in {off_topic} of {len(draws)} draws",
    )


def said_again_and_again(take):
    start, end = take.clip.speech[0][0], take.clip.speech[-1][1]
    sentence = take.clip.samples[round(max(0, start - 0.2) * RATE) : round((end + 0.2) * RATE)]
    samples = np.tile(sentence, round(CHEAT_S * RATE / len(sentence)))
    return Take(take.speaker, clip_of(samples), None)


def cheats(hindi, tamil):
    for language, takes in (("hi", hindi), ("ta", tamil)):
        one_each = list({take.speaker: take for take in takes}.values())[:CHEATS]
        repeated = [*map(said_again_and_again, one_each)]
        draft(repeated, language)
        caught = sum("repetitive" in names for names in notes(repeated, language))
        print(f"{language}, a sentence for {CHEAT_S} s: {caught} of {len(repeated)} repetitive")
    crowd = takes_of("speech", [r for r in texts.index("speech") if r["language"] == "en-IN"])
    english = [take for take in crowd if take.clip.voiced_s >= MIN_VOICED_S][:BATCH]
    draft(english, "hi")
    caught = sum("wrong_language" in names for names in notes(english, "hi"))
    print(f"Indian English in a Hindi campaign: {caught} of {len(english)} wrong_language")


def main():
    targets = Targets()
    hindi, tamil, vaani = held_out("indic", "hi"), held_out("indic", "ta"), held_out("vaani", "hi")
    draft(hindi[:1], "hi")  # sets the allocator before faster-whisper starts its threads
    peer = baseline(DEFAULT_MODEL)
    peer([hindi[0].clip], "hi")
    for name, takes, language in (("Hindi", hindi, "hi"), ("Tamil", tamil, "ta")):
        side_by_side(targets, peer, name, takes, language)
        honesty(targets, name, takes, language, must_keep=0.95)
    side_by_side(targets, peer, "Vaani", vaani[::2], "hi")  # half, for faster-whisper's sake
    draft(vaani[1::2], "hi")
    honesty(targets, "Vaani", vaani, "hi", must_keep=0)
    read = [row for row in texts.index("speech") if row["transcript"]]
    side_by_side(targets, peer, "English", takes_of("speech", read[::2], "transcript"), "en")
    for name, language in (("Punjabi", "pa"), ("Odia", "or"), ("Assamese", "as")):
        takes = held_out("indic", language)
        print(f"{name}: {draft(takes, language) / seconds(takes):.3f} CPU s per audio s")
        honesty(targets, name, takes, language, must_keep=0)
    cheats(hindi, tamil)
    targets.finish()


if __name__ == "__main__":
    main()
