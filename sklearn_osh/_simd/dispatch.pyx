"""Choose the instruction set whose loops the package calls."""

import importlib
import os

from cpython.pycapsule cimport PyCapsule_GetPointer

cdef extern from "cpu.h":
    int widest_level()

NAMES = ("baseline", "avx2", "avx512")


def supported():
    """Return the instruction sets that this processor runs, narrowest first."""
    return NAMES[:widest_level() + 1]


def use(cap):
    """Switch to the widest supported instruction set up to `cap`, and return its name."""
    global loops, current
    if cap not in NAMES:
        raise ValueError(f"SKLEARN_OSH_SIMD must be one of {', '.join(NAMES)}, not {cap!r}.")
    current = NAMES[min(NAMES.index(cap), widest_level())]
    module = importlib.import_module(f"sklearn_osh._simd.{current}")
    loops = (<Loops*>PyCapsule_GetPointer(module.table, NULL))[0]
    return current


use(os.environ.get("SKLEARN_OSH_SIMD", "").strip().lower() or "avx512")
