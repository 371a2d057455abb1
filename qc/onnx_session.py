"""Set up ONNX Runtime the same way for every model."""

from pathlib import Path

import onnxruntime


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    """Load a model to run on one CPU thread.

    Recordings are checked side by side, so more threads for one would only spin.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for each input length ever seen
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
