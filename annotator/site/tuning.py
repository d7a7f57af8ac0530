"""Settings of the interpreter and the C library that suit a web server with many threads."""

import ctypes
import gc
import platform
import sys

_MMAP_THRESHOLD = -3  # as glibc's malloc.h numbers it
_LARGE_BYTES = 2**17


def tune_for_serving() -> None:
    """Call it once all modules have been imported."""
    gc.freeze()  # or each full collection walks all that was imported, while requests wait
    # After each query, a save waits this long for a thread that is writing a large page.
    sys.setswitchinterval(0.0005)
    if platform.libc_ver()[0] == "glibc":
        # Left to itself, it raises this limit, and each thread keeps the most that it ever used.
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, _LARGE_BYTES)
