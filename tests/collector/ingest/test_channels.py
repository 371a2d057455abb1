"""Each channel of a call is its own recording, and holds nothing of the other."""

import io
import os
import signal
import wave

import numpy as np
import pytest

from collector.campaigns.models import Speaker
from collector.checks import working_copies
from collector.core.storage import files, store
from collector.ingest import layouts, originals
from collector.ingest.items import Item
from collector.operations.audit import Audit
from collector.privacy import deletion, withdrawal
from collector.recordings.models import Recording
from qc.audio.decode import decode
from qc.rules import Rules
from tests.collector.ingest.test_intake import samples
from tests.qc.sounds import sphere
from tests.support.clips import speech, wav
from tests.support.factories import run_jobs

SILENT_CALL = sphere(np.zeros((80, 2)))
SHEET = "file,channel,speaker,text\ncall.sph,0,a,left words\ncall.sph,1,b,right words\n"


def read(folder, contents):
    for name, data in contents.items():
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    found = layouts.read(folder)[1]
    return [each.channel if isinstance(each, Item) else each.cause for each in found]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["1", "0"], [1, 0]),
        (["2", "1"], [1, 0]),
        (["b", "A"], [1, 0]),
        (["Right", "L", "mix"], [1, 0, None]),
        (["ch2"], [1]),
        (["", "B"], ['its channel "" is not a letter, a number or "mix"', 1]),
        (["1"], ["its channel 1 could be the first or the second. Write A or B"]),
        (["0", "2"], [0, "call.sph has 2 channels, counted from 0, so none is channel 2"]),
    ],
)
def test_channels_are_named_as_people_name_them(tmp_path, names, expected):
    rows = "".join(f"call.sph,{name},words {name}\n" for name in names)
    assert (
        read(tmp_path, {"call.sph": SILENT_CALL, "m.csv": f"file,Channel,text\n{rows}"}) == expected
    )


def test_a_mono_file_may_name_the_side_that_it_came_from_but_not_both(tmp_path):
    sheet = "file,channel,text\na.wav,B,one\nb.wav,A,two\nb.wav,B,three\n"
    found = read(tmp_path, {"a.wav": wav([0]), "b.wav": wav([0]), "m.csv": sheet})
    assert found == [None, *2 * ["b.wav has one channel, but its rows name several"]]


def test_kaldi_names_a_channel_in_a_command_a_segment_or_its_table_of_sides(tmp_path):
    tables = {
        "wav.scp": "p call.sph\nq sph2pipe -c 2 call.sph |\nr sox call.sph -c 1 -t wav - |\n",
        "reco2file_and_channel": "p call A\nq call A\nr call A\n",
        "segments": "a p 0 1\nb p 1 2 1\nc q 0 1\nd r 0 1\n",
    }
    assert read(tmp_path, {"call.sph": SILENT_CALL, **tables}) == [0, 1, 1, None]


@pytest.mark.usefixtures("vad")
def test_the_sides_of_a_call_are_no_copies_and_each_goes_alone(ingest, tmp_path):
    talk = decode(io.BytesIO(speech(1)), Rules(), rate=8000)[:40_000]
    call = np.stack([talk, talk // 4], axis=1)  # The second side hears only the first.
    (folder := tmp_path / "calls").mkdir()
    (folder / "call.sph").write_bytes(sphere(call, 8000))
    (folder / "m.csv").write_text(SHEET)
    assert ingest(folder, "--json")["problems"] == []
    left, right = sides = Recording.objects.order_by("speaker__imported_as")
    for side, channel, text in zip(sides, call.T, ["left words", "right words"], strict=True):
        assert (side.status, side.duration_ms, side.draft.text) == ("accepted", 5000, text)
        assert not side.flags.filter(name="duplicate").exists()
        with files.reading(side.original_name) as file, wave.open(file) as original:
            assert original.getframerate() == 8000
            assert original.readframes(10**6) == channel.tobytes()

    working = b"".join(files.chunks(right.working_name))
    store().delete(right.working_name)
    working_copies.request_remake(right.pk)
    withdrawal.withdraw(left.speaker, Speaker.objects.all())
    run_jobs()
    assert b"".join(files.chunks(right.working_name)) == working
    again = ingest(folder.rename(tmp_path / "moved"), "--json")
    assert (again["added"], again["already_there"], again["erased"]) == (0, 1, 1)
    assert list(Audit().faults()) == []


@pytest.mark.usefixtures("vad")
@pytest.mark.parametrize(
    ("mixed", "apart"),
    [
        (
            {"m.csv": "file,start,end\ncall.sph,0,1\n"},
            {"m.csv": "file,start,end,channel\ncall.sph,0,1,B\n"},
        ),
        ({}, {"call.stm": "call A p 0 1 one\ncall B q 1 2 two\n"}),
        ({"wav.scp": "c call.sph\n"}, {"reco2file_and_channel": "c call B\n"}),
    ],
)
def test_a_call_that_came_in_mixed_never_comes_again_by_channel(ingest, tmp_path, mixed, apart):
    def counts(folder, tables):
        read(folder, tables)
        summary = ingest(folder, "--json")
        return [bool(summary[key]) for key in ("added", "already_there", "erased")]

    (folder := tmp_path / "calls").mkdir()
    call = np.stack([samples(1, 2), samples(2, 2)], axis=1)
    assert counts(folder, {"call.sph": sphere(call, 16_000), **mixed}) == [True, False, False]
    folder = folder.rename(tmp_path / "moved")
    assert counts(folder, apart) == [False, True, False]
    deletion.delete_take(Recording.objects.get())
    assert counts(folder, {}) == [False, False, True]


@pytest.mark.usefixtures("vad")
def test_a_file_that_kills_the_decoder_is_named_and_stops_no_other(ingest, tmp_path, monkeypatch):
    def crashing(file, *arguments, **options):
        if file.name.endswith("b.wav"):
            os.kill(os.getpid(), signal.SIGKILL)
        return decode(file, *arguments, **options)

    monkeypatch.setattr(originals, "decode", crashing)
    for number, name in enumerate("abc", 1):
        (tmp_path / f"{name}.wav").write_bytes(wav(samples(number, 2)))
    said = ingest(tmp_path)
    assert "b.wav: It killed the process" in said
    assert "Added 2 recording" in said
    assert list(Audit().faults()) == []
