"""The working audio as a WAV file, with no tags."""

import io
import warnings

from qc.audio.samples import RATE, Samples

with warnings.catch_warnings():
    # pydub warns where there is no ffmpeg program, which writing WAV does not need.
    warnings.simplefilter("ignore")
    from pydub import AudioSegment


def wav_bytes(samples: Samples) -> bytes:
    audio = AudioSegment(samples.tobytes(), sample_width=2, frame_rate=RATE, channels=1)
    out = io.BytesIO()
    audio.export(out, format="wav")
    return out.getvalue()
