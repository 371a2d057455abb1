import os
import subprocess
import sys


def test_the_web_process_loads_no_library_that_runs_models(tmp_path):
    program = "import sys, collector.wsgi; print(*sys.modules)"
    environment = os.environ | {
        "BATAO_DATA_DIR": str(tmp_path),
        "DJANGO_SETTINGS_MODULE": "collector.settings",
    }
    loaded = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert not {"onnx", "onnxruntime", "ctranslate2", "tokenizers"} & set(loaded.split())
