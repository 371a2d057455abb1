"""Stores a question, instructions or a consent text read aloud, for people who would listen."""

import hashlib
import io
from typing import BinaryIO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from qc.audio.wav import RATE
from qc.files import InputError
from qc.rules import Rules

LONGEST_PROMPT_S = 120


def store_spoken(audio: BinaryIO, longest_s: float | None = Rules.max_duration_s) -> str:
    """Store the audio as a small MP3, and return its name in storage. Raise InputError if bad.

    Every browser plays it, and it has none of the upload's tags.
    """
    # Imported here so that the web server loads the audio libraries only if it must.
    import av

    from qc.audio.decode import Refused, decode

    try:
        samples = decode(audio, Rules(max_duration_s=longest_s))
    except Refused as refusal:
        raise InputError(str(refusal)) from refusal
    mp3 = io.BytesIO()
    with av.open(mp3, "w", format="mp3") as container:
        stream = container.add_stream("mp3", rate=RATE, layout="mono", bit_rate=32000)
        frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
        frame.rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    name = f"spoken/{hashlib.sha256(mp3.getvalue()).hexdigest()[:32]}.mp3"
    return default_storage.save(name, ContentFile(mp3.getvalue()))
