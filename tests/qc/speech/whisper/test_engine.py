import ctranslate2

from qc.speech.whisper.engine import Engine
from qc.speech.whisper.store import folder_of


def test_a_gpu_that_fails_at_its_first_pass_gives_way_to_the_cpu(whisper, monkeypatch, caplog):
    class WithoutCublas:
        n_mels = 80

        def encode(self, features):
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    real = ctranslate2.models.Whisper

    def model(folder, device, **options):
        return WithoutCublas() if device == "cuda" else real(folder, device, **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2.models, "Whisper", model)
    assert Engine(folder_of(whisper), 1).model.device == "cpu"
    assert "libcublas.so.12" in caplog.text
