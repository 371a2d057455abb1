"""The working audio as a WAV file, with no tags."""

import io
import warnings

import numpy as np

from qc.audio.samples import RATE, Samples

with warnings.catch_warnings():
    # pydub warns where there is no ffmpeg program, which writing WAV does not need.
    warnings.simplefilter("ignore")
    from pydub import AudioSegment


def wav_bytes(samples: Samples) -> bytes:
    pcm = np.ascontiguousarray(samples).view(np.uint8).data  # Not a copy: it can be hours long.
    audio = AudioSegment(pcm, sample_width=2, frame_rate=RATE, channels=1)
    out = io.BytesIO()
    audio.export(out, format="wav")
    return out.getvalue()
