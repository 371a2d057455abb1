import pytest

from tests.support.releases import export, make_take, metadata, samples_in, source_samples

SPEECH = [[1, 24], [26, 49], [51, 68]]
PIECES = [[0.5, 25, "one"], [25, 50, "two"], [50, 69, "three"]]


@pytest.mark.parametrize(
    ("form", "pieces", "expected"),
    [
        ("whole", PIECES, [(0, 70, "one two three")]),
        ("segments", PIECES, [(0, 50, "one two"), (50, 70, "three")]),
        ("segments", [[9, 49, "one"], [47, 60, "two"]], [(0, 60, "one two"), (60, 70, "")]),
        ("segments", None, [(0, 48, ""), (48, 70, "")]),
        ("pieces", PIECES, [tuple(piece) for piece in PIECES]),
        ("pieces", None, [(0, 25, ""), (25, 50, ""), (50, 70, "")]),
        ("pieces", [[0, 49, "too long to share out"]], [(0, 25, ""), (25, 49, "")]),
        ("long", PIECES, [(0.5, 69, "one two three")]),
        ("long", None, [(1, 68, "")]),
    ],
)
def test_clips_hold_their_own_audio_and_text(campaign, speaker, out, form, pieces, expected):
    source = source_samples(make_take(speaker, 70, pieces=pieces, speech=SPEECH, cuts=[48]))
    export(campaign, out, form=form)
    for row, (start, end, text) in zip(metadata(out), expected, strict=True):
        assert (row["recording_start_s"], row["duration_s"]) == (start, end - start)
        assert (row["text"], row["text_state"]) == (text, "machine draft" if text else "none")
        audio = samples_in((out / row["file"]).read_bytes())
        assert audio == source[round(start * 32_000) : end * 32_000]
