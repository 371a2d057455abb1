import random
import unicodedata

import jiwer
import numpy as np
import pytest

from qc.scoring.diarization import turn_errors
from qc.scoring.edits import count
from qc.scoring.gaps import outside_gaps
from qc.scoring.intervals import intervals
from qc.scoring.normalisation import normalise

WORDS = ["a", "b", "the", "dog", "dogs", "কাল", "কুল", "ছেলে", "नदी", "ہے"]


def sentence(chance, least=0, most=40):
    return " ".join(chance.choices(WORDS, k=chance.randint(least, most)))


def test_wer_and_cer_equal_jiwers():
    chance = random.Random(1)
    for _ in range(300):
        said, written = sentence(chance, 1), sentence(chance)
        counts = count(said, written)
        assert counts.word_errors / counts.words == jiwer.wer(said, written)
        assert counts.character_errors / counts.characters == jiwer.cer(said, written)


def test_der_equals_pyannotes_with_overlap():
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate

    chance = random.Random(2)

    def turns(least):
        voices = chance.randint(1, 7)
        starts = [chance.uniform(0, 60) for _ in range(chance.randint(least, 20))]
        return [(at, at + chance.uniform(0.1, 9), f"v{chance.randrange(voices)}") for at in starts]

    def annotation(spans):
        made = Annotation()
        for track, (start, end, label) in enumerate(spans):
            made[Segment(start, end), track] = label
        return made

    for _ in range(100):
        truth, guess = turns(1), turns(0)
        theirs = DiarizationErrorRate()(
            annotation(truth), annotation(guess), uem=Timeline([Segment(0, 70)]), detailed=True
        )
        names = "missed detection", "false alarm", "confusion", "total", "diarization error rate"
        ours = turn_errors(truth, guess)
        assert [*ours, ours.der] == pytest.approx([theirs[name] for name in names])


@pytest.mark.parametrize(
    ("one", "other"), [("কাল", "কুল"), ("দিন", "দীন"), ("जरा", "ज़रा"), ("क्रम", "करम"), ("3.5", "35")]
)
def test_words_that_differ_in_one_sign_stay_different(one, other):
    assert count(normalise(one), normalise(other))[:2] == (1, 1)


@pytest.mark.parametrize(
    ("typed", "scored"),
    [
        ("Don’t STOP, well-known [noise] <unk> dog!", "dont stop well known dog"),
        ("আমি ১২টা খাই। তুমি॥ সে|", "আমি 12টা খাই তুমি সে"),
        (unicodedata.normalize("NFD", "কোন Café"), "কোন café"),
        ("র\u200d্যাব\u200b হঠাত্\u200d", "র্যাব হঠাৎ"),
        ("बरʼ खा'ब ۱۲٬۳۴۵ ۳٫۵", "बरʼ खाʼब 12345 3.5"),
        ("\u095b", "\u091c\u093c"),
        ("₹१,००,००० or 3.5% of 1,2. five", "₹ 100000 or 3.5 % of 1 2 five"),
    ],
)
def test_one_spelling(typed, scored):
    assert normalise(typed) == scored == normalise(scored)


def test_a_gap_is_free_and_errors_outside_it_are_not():
    assert outside_gaps(["call me", "today"], "call be 5 5 5 today") == "call be today"
    assert outside_gaps(["", "today", ""], "5 5 today 6") == "today"
    assert outside_gaps(["a b d", "", "c e"], "a oh b d 5 5 c e oh") == "a oh b d c e oh"
    chance = random.Random(3)
    for _ in range(200):
        parts, words = (
            [sentence(chance, 0, 4), sentence(chance, 0, 4)],
            sentence(chance, 0, 8).split(),
        )
        least = min(
            count(parts[0], " ".join(words[:a])).word_errors
            + count(parts[1], " ".join(words[b:])).word_errors
            for b in range(len(words) + 1)
            for a in range(b + 1)
        )
        assert count(" ".join(parts), outside_gaps(parts, " ".join(words))).word_errors <= least


def test_intervals_draw_speakers_not_clips():
    errors, totals = np.repeat(np.arange(10), 50)[:, None], np.full((500, 1), 20)
    [(low, high)] = by_speaker = intervals(errors[:, 0], errors, totals)
    assert by_speaker == intervals(errors[:, 0], errors, totals)
    assert low < 0.225 < high
    assert high - low == pytest.approx(2 * 1.96 * np.std(np.arange(10) / 20) / 10**0.5, rel=0.15)
    assert intervals(errors[:, 0] % 4, errors, totals) == [None]
