"""Changes that a cheat can make to a take."""

import av
import numpy as np

from qc.audio.samples import RATE, to_samples

REVERB_S = 0.6  # To fall by 60 dB. The echoes together are half as strong as the direct sound.


def at_speed(samples, ratio):
    """Change the tempo and the pitch together."""
    return _filtered(samples, ("asetrate", str(round(RATE * ratio))), ("aresample", str(RATE)))


def at_tempo(samples, ratio):
    return _filtered(samples, ("atempo", str(ratio)))


def with_reverb(samples, seed=0):
    times = np.arange(round(REVERB_S * RATE)) / RATE
    noise = np.random.default_rng(seed).normal(size=len(times))
    response = noise * 10 ** (-3 * times / REVERB_S) * (times > 0.005)
    response *= np.sqrt(0.5) / np.linalg.norm(response)
    response[0] = 1
    size = 2 ** (len(samples) + len(times)).bit_length()
    wet = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: len(samples)]
    return to_samples(wet * np.abs(samples.astype(float)).max() / np.abs(wet).max())


def _filtered(samples, *filters):
    graph = av.filter.Graph()
    source = graph.add_abuffer(format="s16", sample_rate=RATE, layout="mono")
    graph.link_nodes(source, *(graph.add(*each) for each in filters), graph.add("abuffersink"))
    graph.configure()
    frame = av.AudioFrame.from_ndarray(samples[None].copy(), format="s16", layout="mono")
    frame.sample_rate = RATE
    graph.push(frame)
    graph.push(None)
    pieces = []
    while True:
        try:
            pieces.append(graph.pull().to_ndarray()[0])
        except EOFError:
            return np.concatenate(pieces)
