"""What a web process loads as it starts, which every `batao serve` waits for."""

import subprocess
import sys

from tests.support.server import Server

STARTED = """
import collector.wsgi, psutil, sys
print(psutil.Process().num_threads())
print(*sys.modules)
"""


def test_it_starts_no_blas_threads_and_loads_no_slow_library_that_pages_rarely_need(tmp_path):
    environment = Server(tmp_path).environment
    environment.pop("OPENBLAS_NUM_THREADS")
    printed = subprocess.check_output([sys.executable, "-c", STARTED], env=environment, text=True)
    threads, *loaded = printed.split()
    assert threads == "1"
    assert not {"ctranslate2", "onnx", "openpyxl", "yt_dlp"} & {*loaded}
