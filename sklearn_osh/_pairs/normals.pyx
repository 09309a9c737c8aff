"""The loop that sums support vectors into a linear kernel's normals."""

from .._kernels.rows cimport add_row, rows_of
from .._simd.table cimport Rows


def add_normals(
    points, const double[:, ::1] coef, const int[::1] starts,
    const Py_ssize_t[:] firsts, const Py_ssize_t[:] seconds, double[:, ::1] normals,
):
    """Add w, the sum of coefficient * support vector, to a row of `normals` for each pair."""
    cdef Rows rows = rows_of(points)
    cdef Py_ssize_t pair, side, own, line
    cdef int row
    with nogil:
        for pair in range(firsts.shape[0]):
            for side in range(2):
                own = seconds[pair] if side else firsts[pair]
                line = firsts[pair] if side else seconds[pair] - 1
                for row in range(starts[own], starts[own + 1]):
                    if coef[line, row] != 0:
                        add_row(&rows, row, coef[line, row], &normals[pair, 0])
