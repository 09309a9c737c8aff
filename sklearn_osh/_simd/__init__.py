"""The vector loops: one source, compiled for each instruction set and chosen at run time.

`loops.pxi` gathers the loops, which are plain Cython written so that a C compiler vectorises them
without changing their values. `baseline`, `avx2` and `avx512` each include it and are built with
their own flags. `dispatch` picks the widest that the processor runs, and the rest of the package
calls through its table of function pointers, declared in `table.pxd`.
"""
