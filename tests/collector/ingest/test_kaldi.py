"""Kaldi's commands are understood without being run, and its other tables are read."""

import pytest

from collector.ingest import layouts
from collector.ingest.items import Item, NotRead, Person
from collector.ingest.layouts.folder import Unusable
from collector.ingest.layouts.kaldi_commands import understand


@pytest.mark.parametrize(
    ("command", "channel"),
    [
        ("cat a.x |", None),
        ("flac -c -d -s a.x|", None),
        ("flac --decode --stdout --silent 'a.x' | sox -t wav - -r 8k -t wav - |", None),
        ("sox a.x -r 16000 -c 1 -b 16 -t wav - downsample |", None),
        ("/usr/bin/sox -R -t wav a.x -t wav - rate -v 16k dither channels 1 2>/dev/null |", None),
        ("sox a.x -c1 -r16000 --bits=16 -e signed-integer -twav - remix - |", None),
        ("sox -V1 a.x -t wavpcm -c 1 -s - remix 2 rate 16000 |", 1),
        ("$KALDI_ROOT/tools/sph2pipe_v2.5/sph2pipe -f wav -p -c 2 a.x |", 1),
        ("sph2pipe -f wav -p -c 2 a.x | sox - -r 16000 -t wav - remix 1 |", 1),
        ("sph2pipe -f wav a.x | sox - -p | sox -p -t wav - remix 1 |", 0),
        ("ffmpeg -v 8 -i a.x -f wav -acodec pcm_s16le -ar 16000 -ab 16 -ac 1 - |", None),
        ("ffmpeg -nostdin -i a.x -map_channel 0.0.1 -f wav pipe:1 |", 1),
        ('cat a.x | ffmpeg -i pipe:0 -af "pan=mono|c0=FR" -f wav - |', 1),
    ],
)
def test_a_command_that_only_decodes_resamples_or_picks_is_understood(command, channel):
    sound = understand(command)
    assert (sound.file, sound.channel) == ("a.x", channel)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sox -t wav a.x -t wav - speed 0.9 |", '"speed 0.9" may change the sound'),
        ("flac -cds a.x | sox -t wav - -t wav - rate 8k trim 0 1 |", '"trim 0 1" may change'),
        ("sox --vol 0.5 a.x -t wav - |", '"--vol" may change'),
        ("sox -r 8000 a.x -t wav - |", '"-r" may change'),
        ("sox a.x -t wav - remix 2 1 |", '"remix 2 1" may change'),
        ("sox a.x -c 1 -t wav - | sox - -t wav - remix 2 |", "an earlier step has dropped"),
        ("sox a.x b.x -t wav - |", "does not send one file"),
        ("sph2pipe -f wav -t 1:2 a.x |", '"-t" may change'),
        ("flac -cd --skip=100 a.x |", '"--skip=100" may change'),
        ("ffmpeg -ss 3 -i a.x -f wav - |", '"-ss" may change'),
        ("ffmpeg -i a.x -af volume=2 -f wav - |", '"-af volume=2" may change'),
        ("cat a.x b.x |", "joins a.x and b.x"),
        ("cat a.x | wav-reverberate - - |", "wav-reverberate is not one of sox"),
        ("cat a.x; cat b.x |", '";" is for a shell'),
        ("cat 'a.x |", "quote is not closed"),
        ("sox |", "names no audio file"),
        ("|", "is for a shell"),
    ],
)
def test_any_other_command_is_refused_with_the_cause(command, cause):
    with pytest.raises(Unusable, match=cause):
        understand(command)


def test_details_of_speakers_and_utterances_are_read_or_reported(tmp_path):
    tables = {"a.wav": "", "wav.scp": "u a.wav", "utt2spk": "u s", "spk2utt": "s u"}
    tables |= {"spk2age": "s 20-29", "spk2gender": "s f", "spk2accent": "s North east"}
    tables |= {"spk2village": "s Pali", "spk2phone": "s 98", "utt2lang": "u hi", "utt2dur": "u 1"}
    for name, text in tables.items():
        (tmp_path / name).write_text(text)
    questions = [{"key": "village", "label": "Your village", "choices": []}]
    item, unread = layouts.read(tmp_path, questions=questions)[1]
    assert (type(item), item.language) == (Item, "hi")
    assert item.speaker == Person(
        "s", "female", "20-29", {"accent": "North east", "village": "Pali"}
    )
    assert (type(unread), unread.where) == (NotRead, "spk2phone")
