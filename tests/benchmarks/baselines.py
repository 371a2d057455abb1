"""The two usual ways to find speech. Run on a folder, this is the script on all cores."""

import io
import subprocess
import sys
from multiprocessing import Pool
from pathlib import Path

import webrtcvad
from pydub import AudioSegment


def voiced_seconds(pcm):
    detector = webrtcvad.Vad(2)
    frames = (pcm[start : start + 320] for start in range(0, len(pcm) - 319, 320))
    return sum(detector.is_speech(frame, 16_000) for frame in frames) / 100


def recipe(path):
    """pydub loads, converts and exports (to memory); webrtcvad listens."""
    audio = AudioSegment.from_file(path).set_channels(1).set_frame_rate(16_000).set_sample_width(2)
    audio.export(io.BytesIO(), format="wav")
    return voiced_seconds(audio.raw_data)


def script(path):
    """One ffmpeg process converts (to a pipe); webrtcvad listens."""
    convert = ["-i", path, "-ac", "1", "-ar", "16000", "-f", "s16le", "-"]
    done = subprocess.run(
        ["ffmpeg", "-nostdin", "-v", "error", *convert], capture_output=True, check=True
    )
    return voiced_seconds(done.stdout)


if __name__ == "__main__":
    with Pool() as pool:
        for seconds in pool.imap(script, sorted(Path(sys.argv[1]).iterdir())):
            print(seconds)
