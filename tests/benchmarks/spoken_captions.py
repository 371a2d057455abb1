"""Real captions, and speech synthesised from them by Piper."""

from collections import defaultdict
from functools import cache

import numpy as np
import onnxruntime
from piper import PiperVoice, SynthesisConfig

from qc.audio.samples import Clip
from qc.hub import OnHub
from qc.weights import ModelFile, fetch
from tests.qc.sounds import decoded, encoded, measure
from tests.support.needs import SHARED

PIPER_VOICES = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
VOICES = {
    "ljspeech": {
        "onnx": "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
        "onnx.json": "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
    },
    "john": {
        "onnx": "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
        "onnx.json": "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
    },
}
REPEATABLE = SynthesisConfig(noise_scale=0, noise_w_scale=0)


def captions_by_picture():
    captions = defaultdict(list)
    for line in (SHARED / "captions/200-images/results_20130124.token").read_text().splitlines():
        key, caption = line.split("\t")
        captions[key.partition("#")[0]].append(caption)
    return list(captions.values())


def spoken(text, voice):
    piper = load(voice)
    parts = [part.audio_int16_array for part in piper.synthesize(text, REPEATABLE)]
    samples = decoded(encoded(np.concatenate(parts), source_rate=piper.config.sample_rate))
    return Clip(samples, measure(samples).speech)


@cache
def load(voice):
    folder = f"en/en_US/{voice}/medium"
    names = {f"en_US-{voice}-medium.{end}": sha256 for end, sha256 in VOICES[voice].items()}
    model, config = (
        fetch(ModelFile(n, sha256, OnHub(*PIPER_VOICES, f"{folder}/{n}")))
        for n, sha256 in names.items()
    )
    piper = PiperVoice.load(model, config)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    piper.session = onnxruntime.InferenceSession(model, options)
    return piper
