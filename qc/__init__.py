"""Measure what is in a clip, with plain functions on arrays: no Django and no database."""

import os

# ONNX Runtime and the hub's client report on their use unless these are set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
