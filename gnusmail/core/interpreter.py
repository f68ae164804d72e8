"""Settings of the interpreter that suit gnusmail's own processes. A program that imports it keeps its own."""

import atexit
import gc
import os
from functools import cache

# New objects before the garbage collector first runs, which a short command never makes, and then each time.
_FIRST_COLLECTION, _LATER_COLLECTIONS = 200_000, 5_000


@cache
def tune_interpreter() -> None:
    """Limits numpy to one thread, and makes garbage collection rare. Call it before importing numpy."""
    # The products of small matrices are slower on several threads, which also cost memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_FIRST_COLLECTION)
    gc.callbacks.append(lambda phase, info: gc.set_threshold(_LATER_COLLECTIONS))
    atexit.register(gc.freeze)  # which spares the last collection
