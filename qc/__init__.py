"""Measure what is in a clip, with plain functions on arrays: no Django and no database."""

import os

# ONNX Runtime reports on its use unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
