"""Large tables that take memory only where they have been written to."""

import math
import mmap
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_SMALL = 1 << 16  # bytes


def paged_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Like `np.zeros`, whose tables get pages of 2 MB, and may stay with the allocator once freed."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _SMALL:
        return np.zeros(shape, dtype)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), dtype).reshape(shape)
