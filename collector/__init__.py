"""The service: its pages, its workers and the `batao` command."""

import os

# Batao's processes work side by side, so NumPy's own threads would only spin waiting for a core.
# NumPy reads this as it loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
