"""The web process and the command start quickly only while these modules stay light."""

import subprocess
import sys

import pytest

HEAVY = {"numpy", "av", "onnx", "onnxruntime", "ctranslate2", "huggingface_hub"}
HEAVY |= {"torch", "transformers"}


@pytest.mark.parametrize(
    ("modules", "allowed"),
    [
        ("rules weights audio.segmentation audio.suffixes audio.wav", set()),
        ("captions.formats scoring.diarization scoring.formats scoring.normalisation", set()),
        ("speech.keywords speech.languages speech.whisper.store", set()),
        ("speech.attribution speech.transcription speech.voice_matching", {"numpy"}),
        ("audio.analysis speech.pipeline", {"numpy", "av", "onnx", "onnxruntime"}),
    ],
)
def test_a_module_loads_only_the_heavy_libraries_that_it_needs(modules, allowed):
    imports = ", ".join(f"qc.{module}" for module in modules.split())
    program = f"import sys, {imports}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert HEAVY & set(loaded) <= allowed
