"""16 s takes of real speech, encoded as browsers encode them."""

import av
import numpy as np

from qc.audio.samples import RATE
from tests.qc.sounds import encoded, load
from tests.support.needs import shared

SECONDS = 16
LIVE_WEBM = {"options": {"live": "1"}, "codec_options": {"frame_duration": "60"}}
FRAGMENTED_MP4 = {"options": {"movflags": "empty_moov", "frag_duration": "1000000"}}
KINDS = {
    "Opus stereo": ("webm", "libopus", {"layout": "stereo", "bit_rate": 128_000, **LIVE_WEBM}),
    "Opus mono": ("webm", "libopus", {"layout": "mono", "bit_rate": 64_000, **LIVE_WEBM}),
    "AAC stereo": ("mp4", "aac", {"layout": "stereo", "bit_rate": 128_000, **FRAGMENTED_MP4}),
    "AAC mono": ("mp4", "aac", {"layout": "mono", "bit_rate": 64_000, **FRAGMENTED_MP4}),
}
DISTINCT = 20  # of each kind; encoding costs more than checking, so further takes repeat them


def real_speech():
    return np.concatenate([load(path) for path in sorted(shared("speech").glob("*/*.flac"))])


def encode_take(samples, kind):
    container, codec, settings = KINDS[kind]
    return encoded(samples, container, codec, rate=48_000, **settings)


def write_takes(folder, count):
    """{kind: paths}: `count` files in all, a fifth of them Chromium's own packets."""
    speech = real_speech()
    clips = iter(
        speech[: len(speech) // (SECONDS * RATE) * SECONDS * RATE].reshape(-1, SECONDS * RATE)
    )
    contents = {
        kind: [encode_take(next(clips), kind) for _ in range(DISTINCT)] for kind in KINDS
    } | {"Chromium's Opus": [_chromium_twice(folder / "chromium.tmp")]}
    takes = {}
    for number, (kind, files) in enumerate(contents.items()):
        suffix = "mp4" if "AAC" in kind else "webm"
        takes[kind] = [folder / f"{number}-{n:04}.{suffix}" for n in range(count // len(contents))]
        for n, path in enumerate(takes[kind]):
            path.write_bytes(files[n % len(files)])
    return takes


def _chromium_twice(scratch):
    """An 8 s recording by Chromium itself, played twice and not encoded again."""
    with av.open(scratch, "w", format="webm", container_options={"live": "1"}) as out:
        stream = None
        for repeat in range(2):
            with av.open(shared("devices") / "chromium_opus.webm") as source:
                stream = stream or out.add_stream_from_template(source.streams.audio[0])
                for packet in source.demux():
                    if packet.size:
                        packet.pts = packet.dts = packet.pts + int(8 * repeat / packet.time_base)
                        packet.stream = stream
                        out.mux(packet)
    data = scratch.read_bytes()
    scratch.unlink()
    return data
