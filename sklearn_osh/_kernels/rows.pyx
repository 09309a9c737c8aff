"""Arithmetic on single float64 rows of `Points`, dense or sparse."""

import numpy as np

cimport cython
from libc.limits cimport INT_MAX
from libc.math cimport exp, fma, pow
from libc.stdint cimport int64_t
from libc.string cimport memcmp

from .._simd.dispatch cimport loops
from .._simd.table cimport Rows, add_carrying, columns_of


cdef Rows rows_of(points) except *:
    """Borrow the arrays of `points`, which must outlive the result."""
    cdef const unsigned char[::1] values = points.values.view(np.uint8)
    cdef const int[::1] columns = points.columns, lengths = points.lengths
    cdef const int64_t[::1] starts = points.starts
    cdef Rows rows
    with cython.boundscheck(False):  # the arrays may be empty
        rows.values, rows.columns = &values[0], &columns[0]
        rows.starts, rows.lengths = &starts[0], &lengths[0]
    rows.n_features, rows.dense = points.n_features, points.dense
    return rows


cdef inline const double* values_of(const Rows* rows, int row) noexcept nogil:
    return <const double*>rows.values + rows.starts[row]


cdef double row_dot(const Rows* rows, int row, const double* vector) noexcept nogil:
    cdef const double* values = values_of(rows, row)
    cdef const int* columns = columns_of(rows, row)
    cdef double total = 0
    cdef int k
    if rows.dense:
        return loops.dot(values, vector, rows.n_features)
    for k in range(rows.lengths[row]):
        total += values[k] * vector[columns[k]]
    return total


cdef void add_row(
    const Rows* rows, int row, double factor, double* vector, double* carries
) noexcept nogil:
    """Add a multiple of a row. Without `carries`, the rounding of many like terms piles up."""
    cdef const double* values = values_of(rows, row)
    cdef const int* columns = columns_of(rows, row)
    cdef int k
    if rows.dense and carries:
        loops.add_scaled_carrying(factor, values, vector, carries, rows.n_features)
    elif rows.dense:
        loops.add_scaled(factor, values, vector, rows.n_features)
    elif carries:
        for k in range(rows.lengths[row]):
            add_carrying(factor * values[k], vector + columns[k], carries + columns[k])
    else:
        for k in range(rows.lengths[row]):
            vector[columns[k]] += factor * values[k]


cdef inline double add_product(double total, double x, double z, double* lost) noexcept nogil:
    """Return total + x * z, and add what its rounding loses to any `lost`."""
    cdef double product = x * z
    if lost:
        lost[0] += fma(x, z, -product) + lost_in_sum(total, product)
    return total + product


cdef double squared_distance(
    const Rows* first, int i, const Rows* second, int j, double* lost
) noexcept nogil:
    """Sum squared differences, which unlike |x|^2 + |z|^2 - 2 x.z cannot cancel.

    What rounding loses is added to any `lost`.
    """
    cdef const double* x = values_of(first, i)
    cdef const double* z = values_of(second, j)
    cdef const int* x_columns = columns_of(first, i)
    cdef const int* z_columns = columns_of(second, j)
    cdef int p = 0, q = 0, x_column, z_column
    cdef double total = 0, a, b
    if not lost and first.lengths[i] == second.lengths[j] and (
        first.lengths[i] == first.n_features
        or memcmp(x_columns, z_columns, first.lengths[i] * sizeof(int)) == 0
    ):
        for p in range(first.lengths[i]):
            total += (x[p] - z[p]) * (x[p] - z[p])
        return total
    while p < first.lengths[i] or q < second.lengths[j]:
        x_column = x_columns[p] if p < first.lengths[i] else INT_MAX
        z_column = z_columns[q] if q < second.lengths[j] else INT_MAX
        a, b = x[p] if x_column <= z_column else 0, z[q] if z_column <= x_column else 0
        total = add_product(total, a - b, a - b, lost)
        if lost:
            lost[0] += 2 * (a - b) * lost_in_sum(a, -b)
        p += x_column <= z_column
        q += z_column <= x_column
    return total


cdef double gaussian(
    const Rows* first, int i, const Rows* second, int j, double gamma
) noexcept nogil:
    """Return exp(-gamma * |x - z|^2) to its last digit, by carrying each rounding along."""
    cdef double lost = 0, distance = squared_distance(first, i, second, j, &lost), value
    lost *= -gamma
    value = exp(add_product(0, -gamma, distance, &lost))
    return value + value * lost if value else 0


cdef double polynomial(
    const Rows* first, int i, const Rows* second, int j, double gamma, double coef0, int degree
) noexcept nogil:
    """Return (gamma * x.z + coef0) ** degree to its last digit, by carrying each rounding along."""
    cdef const double* x = values_of(first, i)
    cdef const double* z = values_of(second, j)
    cdef const int* x_columns = columns_of(first, i)
    cdef const int* z_columns = columns_of(second, j)
    cdef int p = 0, q = 0
    cdef double base = 0, lost = 0
    while p < first.lengths[i] and q < second.lengths[j]:
        if x_columns[p] == z_columns[q]:
            base = add_product(base, x[p], z[q], &lost)
        p, q = p + (x_columns[p] <= z_columns[q]), q + (z_columns[q] <= x_columns[p])
    lost *= gamma
    base = add_product(coef0, gamma, base, &lost)
    return pow(base, degree) + degree * pow(base, degree - 1) * lost


def row_moments(points):
    """Return each row's mean, sum of squares about that mean, and count of nonzeros."""
    cdef Rows rows = rows_of(points)
    result = np.empty((len(points), 3))
    cdef double[:, ::1] out = result
    cdef int row
    with nogil:
        for row in range(out.shape[0]):
            loops.moments(values_of(&rows, row), rows.lengths[row], rows.n_features, &out[row, 0])
    return result


def nonzeros(points, counts):
    """Return the rows' nonzero values in CSR form, given how many each row has."""
    cdef Rows rows = rows_of(points)
    bounds = np.zeros(len(points) + 1, dtype=np.int64)
    bounds[1:] = np.cumsum(counts)
    cdef int64_t total = bounds[len(points)], kept = 0
    # Every value is written, and a zero is then overwritten: one spare place, and no branch.
    all_values, all_columns = np.empty(total + 1), np.empty(total + 1, dtype=np.int32)
    cdef double[::1] kept_values = all_values
    cdef int[::1] kept_columns = all_columns
    cdef const double* values
    cdef const int* columns
    cdef int row, k, n_rows = len(points)
    with nogil:
        for row in range(n_rows):
            values, columns = values_of(&rows, row), columns_of(&rows, row)
            for k in range(rows.lengths[row]):
                kept_values[kept], kept_columns[kept] = values[k], columns[k]
                kept += values[k] != 0 and kept < total
    return all_values[:total], all_columns[:total], bounds


def row_products(points, const double[::1] vector):
    """Return each row's inner product with a vector."""
    cdef Rows rows = rows_of(points)
    result = np.empty(len(points))
    cdef double[::1] out = result
    cdef int row
    with nogil:
        for row in range(out.shape[0]):
            out[row] = row_dot(&rows, row, &vector[0])
    return result


def add_outer_products(points, const double[::1] weights, double[:, ::1] total):
    """Add the sum of weight * x x' over the rows to the lower triangle of `total`."""
    cdef Rows rows = rows_of(points)
    cdef const double* values
    cdef const int* columns
    cdef double* line
    cdef double factor
    cdef int row, j, k
    with nogil:
        for row in range(weights.shape[0]):
            values, columns = values_of(&rows, row), columns_of(&rows, row)
            for j in range(rows.lengths[row]):
                line, factor = &total[columns[j], 0], weights[row] * values[j]
                for k in range(j + 1):
                    line[columns[k]] += factor * values[k]


def are_canonical(columns, bounds, Py_ssize_t n_values, Py_ssize_t n_rows, Py_ssize_t n_features):
    """Whether small CSR indices are valid, sorted and distinct. SciPy is slower to set about it."""
    cdef const int64_t[:] column = np.asarray(columns, np.int64)
    cdef const int64_t[:] bound = np.asarray(bounds, np.int64)
    cdef Py_ssize_t row, k
    if len(bound) != n_rows + 1 or bound[0] != 0 or not bound[n_rows] == len(column) == n_values:
        return False
    for row in range(n_rows):
        if not bound[row] <= bound[row + 1] <= n_values:
            return False
        for k in range(bound[row], bound[row + 1]):
            if not (column[k - 1] if k > bound[row] else -1) < column[k] < n_features:
                return False
    return True


def dense_rows(points):
    """Return a copy of the rows as an array."""
    cdef Rows rows = rows_of(points)
    result = np.zeros((len(points), points.n_features))
    cdef double[:, ::1] out = result
    cdef int row
    with nogil:
        for row in range(out.shape[0]):
            add_row(&rows, row, 1, &out[row, 0], NULL)
    return result
