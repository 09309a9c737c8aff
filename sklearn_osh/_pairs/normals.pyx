"""The loop that sums support vectors into a linear kernel's normals."""

import numpy as np

from .._kernels.rows cimport add_row, rows_of
from .._simd.table cimport Rows

# The rounding of more terms than this is worth carrying along, which takes longer.
cdef int FEW_TERMS = 256


def add_normals(
    points, const double[:, ::1] coef, const int[::1] starts,
    const Py_ssize_t[:] firsts, const Py_ssize_t[:] seconds, double[:, ::1] normals,
):
    """Add w, the sum of coefficient * support vector, to a row of `normals` for each pair."""
    cdef Rows rows = rows_of(points)
    cdef Py_ssize_t pair, side, own, line
    cdef double[::1] memory
    cdef double* carries
    cdef int row, a, b
    with nogil:
        for pair in range(firsts.shape[0]):
            a, b, carries = firsts[pair], seconds[pair], NULL
            if starts[a + 1] - starts[a] + starts[b + 1] - starts[b] > FEW_TERMS:
                with gil:  # fresh zeros, of which sparse rows touch few
                    memory = np.zeros(rows.n_features)
                carries = &memory[0]
            for side in range(2):
                own, line = b if side else a, a if side else b - 1
                for row in range(starts[own], starts[own + 1]):
                    if coef[line, row] != 0:
                        add_row(&rows, row, coef[line, row], &normals[pair, 0], carries)
