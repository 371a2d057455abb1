"""Stores instructions and consent read aloud, for people who would rather listen."""

import hashlib
import io
from typing import BinaryIO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from collector.core.refusals import Refusal
from qc.audio.wav import RATE
from qc.rules import Rules


def store_spoken(audio: BinaryIO) -> str:
    """Store the audio as a small MP3, and return its name in storage.

    Every browser plays it, and it has none of the upload's tags.
    """
    # Imported here so that the web server loads the audio libraries only if it must.
    import av

    from qc.audio.decode import Refused, decode

    try:
        samples = decode(audio, Rules())
    except Refused as refusal:
        raise Refusal("unreadable", str(refusal)) from refusal
    mp3 = io.BytesIO()
    with av.open(mp3, "w", format="mp3") as container:
        stream = container.add_stream("mp3", rate=RATE, layout="mono", bit_rate=32000)
        frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
        frame.rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    name = f"spoken/{hashlib.sha256(mp3.getvalue()).hexdigest()[:32]}.mp3"
    return default_storage.save(name, ContentFile(mp3.getvalue()))
