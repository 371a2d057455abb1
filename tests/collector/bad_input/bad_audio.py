"""Recordings with seeded damage, and small files that decode to hours."""

import io
import random
from fractions import Fraction

import av
import numpy as np

from tests.qc.sounds import encoded

EXTREMES = (
    b"\xff\xff\xff\xff",
    b"\x7f\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\x0f\xff\xff\xff",
    bytes(4),
)
LONG = {  # container, codec, sample rate, layout
    "hours.flac": ("flac", "flac", 8_000, "mono"),
    "hours.webm": ("webm", "libopus", 48_000, "stereo"),
    "hours.m4a": ("mp4", "aac", 8_000, "mono"),
    "hours-of-8-channels.mka": ("matroska", "flac", 655_350, "7.1"),
}


def mutated(data, seed):
    """Half of the damage falls near the two ends, where sizes and tables are."""
    chance, data = random.Random(seed), bytearray(data)
    for _ in range(chance.choice([1, 3, 10, 50])):
        near_an_end = chance.randrange(-600, 600) % len(data)
        at = chance.choice([near_an_end, chance.randrange(len(data))])
        new = chance.choice([chance.choice(EXTREMES), chance.randbytes(chance.randint(1, 4))])
        data[at : at + chance.choice([len(new)] * 8 + [0, 300])] = new
    return bytes(data[: chance.choice([len(data)] * 4 + [chance.randrange(len(data))])])


def write_mutations(folder, originals, each):
    for original in originals:
        for number in range(each):
            name = f"{number}-{original.name}"
            (folder / name).write_bytes(mutated(original.read_bytes(), name))
    return sorted(folder.iterdir())


def hours_of_silence(name, hours):
    """One packet of silence, written over and over, which is far quicker than encoding it."""
    container, codec, rate, layout = LONG[name]
    options = {"flac": {"frame_size": "65535"}, "libopus": {"frame_duration": "120"}}.get(codec)
    quiet = np.zeros((200_000, av.AudioLayout(layout).nb_channels), np.int16)
    short = encoded(
        quiet, container, codec, rate=rate, source_rate=rate, layout=layout, codec_options=options
    )
    file = io.BytesIO()
    with av.open(io.BytesIO(short)) as source, av.open(file, "w", format=container) as out:
        stream = out.add_stream_from_template(source.streams.audio[0])
        model = list(source.demux())[1]
        samples = round(model.duration * model.time_base * rate)
        for start in range(0, round(hours * 3600 * rate), samples):
            packet = av.Packet(bytes(model))
            packet.stream, packet.time_base = stream, Fraction(1, rate)
            packet.pts = packet.dts = start
            packet.duration = samples
            out.mux(packet)
    return file.getvalue()
