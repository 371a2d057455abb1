import numpy as np
from numpy.typing import ArrayLike

from qc.audio.samples import Floats


def unit(vectors: ArrayLike) -> Floats:
    """Each row at length 1. A row of zeros stays so, and is like nothing."""
    rows = np.asarray(vectors, np.float32)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-9)
