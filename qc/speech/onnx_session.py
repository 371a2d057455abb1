from pathlib import Path

import onnxruntime


def one_thread(model: Path | bytes) -> onnxruntime.InferenceSession:
    """Recordings are checked side by side; more threads for one would only spin."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for each input length ever seen
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
