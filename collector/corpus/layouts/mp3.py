"""A clip as an MP3 with no tags, decoded again to prove its length."""

from typing import IO

from collector.corpus.audio import RATE, WIDTH
from collector.corpus.clips import Clip
from collector.corpus.verifying import Unfit

FRAME = 576  # Samples in an MP3 frame at this rate.


def encode(clip: Clip, file: IO[bytes]) -> None:
    # Imported here so that the web server never loads the audio libraries.
    import av

    with av.open(file, "w", format="mp3", options={"id3v2_version": "0"}) as container:
        stream = container.add_stream("mp3", rate=RATE, layout="mono", bit_rate=64_000)
        position = 0
        for block in clip.audio.blocks(clip.first, clip.last):
            frame = av.AudioFrame("s16", "mono", len(block) // WIDTH)
            frame.planes[0].update(block)
            frame.rate, frame.pts = RATE, position
            position += frame.samples
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    file.seek(0)
    with av.open(file, "r", format="mp3") as written:
        decoded = sum(frame.samples for frame in written.decode(audio=0))
    if abs(decoded - clip.frames) > FRAME:
        raise Unfit(f"the MP3 of {clip.id} lasts {decoded / RATE:g} s, not {clip.duration_s:g} s.")
