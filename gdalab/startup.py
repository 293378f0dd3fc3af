"""Process-wide speed settings. The commands apply them; the library leaves its host process alone."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


@contextmanager
def importing_torch() -> Iterator[None]:
    """Wrap the first import of torch."""
    if "torch" in sys.modules:
        yield
        return
    reuse_memory()
    gc.disable()  # Scanning torch's modules for cycles adds a second to start-up and to exit.
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def reuse_memory() -> None:
    """Keep freed tensors' pages, and use large ones: page faults otherwise take a quarter of an epoch."""
    if platform.libc_ver()[0] == "glibc":
        os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(M_TRIM_THRESHOLD, 2**30)
