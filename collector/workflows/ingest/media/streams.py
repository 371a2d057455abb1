"""HLS leaves an MPEG transport stream, which the decoder that takes uploads does not open."""

from collections.abc import Callable
from pathlib import Path

import av

from collector.workflows.ingest.media.outcomes import Failed
from qc.audio.container import OPTIONS

PACKET, SYNC = 188, b"G"


def unwrapped(path: Path, beat: Callable[[], None]) -> Path:
    """Its AAC or MP3 frames, which make a file as they are. Any other file is left alone."""
    with path.open("rb") as file:
        if file.read(3 * PACKET)[::PACKET] != 3 * SYNC:
            return path
        file.seek(0)
        options = OPTIONS | {"format_whitelist": "mpegts"}
        sound = path.with_suffix(".sound")
        try:
            with (
                av.open(file, "r", "mpegts", container_options=options) as stream,
                sound.open("wb") as out,
            ):
                if not stream.streams.audio:
                    raise Failed("it has no sound track")
                for packet in stream.demux(stream.streams.audio[0]):
                    out.write(bytes(packet))
                    beat()
        except av.FFmpegError as error:
            raise Failed("its stream is damaged") from error
    return sound
