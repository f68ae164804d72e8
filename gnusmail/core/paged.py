"""Large tables that take memory only where they have been written to."""

import math
import mmap
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_SMALL = 1 << 16  # bytes


def paged_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """A table of zeros in small pages. Those of `np.zeros` are 2 MB, and may stay with the allocator."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _SMALL:
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)
