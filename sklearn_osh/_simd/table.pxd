# What the vector loops take, and the table through which they are called.
#
# A tile is a row-major array of floats or doubles. Its columns, the lanes, lie along the vectors;
# its width is a multiple of LANE_STEP.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    LANE_STEP = 16
    MAX_LANES = 256
    HASH_LANES = 8
    # Rows of a large matrix read side by side: enough to keep memory busy.
    STREAMS = 8
    # A search packs the row's number into the low bits of its value; see searches.pxi.
    INDEX_BITS = 14
    MAX_SEARCH = 1 << INDEX_BITS

cdef enum Function:
    LINEAR
    POLY
    RBF
    SIGMOID

# Rows of a dense or CSR matrix. Dense rows all share one list of columns: 0, 1, 2, ...
cdef struct Rows:
    const void* values
    const int* columns
    const int64_t* starts
    const int* lengths
    int n_features
    bint dense

# With t = scale * product + row_term + lane_term: t, t ** degree, exp(min(t, 0)) or tanh(t).
cdef struct Formula:
    Function function
    int degree
    double scale

# A glance at a dual problem's current point.
cdef struct Survey:
    int riser, faller, n_free
    # The largest gradient that can rise and the smallest that can fall.
    double top, bottom
    # The sum of |coef| * size, and the largest size of a free row.
    double mass, free_size

# Loops over tiles of one precision. They are documented where they are written.
cdef struct TileLoops:
    int itemsize
    void (*scatter)(
        const Rows*, const int*, int, const int*, void*, Py_ssize_t, Py_ssize_t
    ) noexcept nogil
    void (*multiply_panel)(
        const Rows*, const int*, int, const int*, const void*, int, void*
    ) noexcept nogil
    void (*multiply_dense)(const void*, int, const void*, int, int, int, void*) noexcept nogil
    void (*apply)(const Formula*, const double*, int, const double*, int, void*) noexcept nogil
    void (*accumulate)(
        const double*, const int*, int, const void*, Py_ssize_t, int, double*, double*
    ) noexcept nogil
    void (*transpose)(const void*, Py_ssize_t, int, int, void*, Py_ssize_t) noexcept nogil
    void (*widen)(const void*, int, double*) noexcept nogil
    bint (*absorb)(const void*, Py_ssize_t, uint64_t*) noexcept nogil

cdef struct Loops:
    TileLoops single
    TileLoops double_
    # Up to this many features, `multiply_panel` is quicker than BLAS on dense rows.
    int gang_features
    double (*dot)(const double*, const double*, Py_ssize_t) noexcept nogil
    void (*dot_rows)(const double*, Py_ssize_t, const double*, Py_ssize_t, double*) noexcept nogil
    void (*add_scaled)(double, const double*, double*, Py_ssize_t) noexcept nogil
    void (*add_scaled_carrying)(double, const double*, double*, double*, Py_ssize_t) noexcept nogil
    void (*moments)(const double*, int, int, double*) noexcept nogil
    int (*step_and_find_riser)(
        int, double, const double*, const double*, const double*, double, double*
    ) noexcept nogil
    int (*find_partner)(
        int, int, const double*, const double*, const double*, const double*, double*
    ) noexcept nogil
    Survey (*survey)(
        int, const double*, const double*, const double*, const double*, const double*
    ) noexcept nogil
    int (*list_movers)(
        int, int, const double*, const double*, const double*, const double*, double, double, int*
    ) noexcept nogil


cdef inline int64_t bits_of(double value) noexcept nogil:
    """Return a value's bits as they are, which keep no order among negative values."""
    cdef int64_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits


cdef inline const int* columns_of(const Rows* rows, int row) noexcept nogil:
    return rows.columns if rows.dense else rows.columns + rows.starts[row]


cdef inline int padded(int count) noexcept nogil:
    return (count + LANE_STEP - 1) // LANE_STEP * LANE_STEP


cdef inline void add_rows(
    const TileLoops* loops, const void* matrix, Py_ssize_t stride, int n, const int* rows,
    const double* weights, int count, double* totals, double* bulks,
) noexcept nogil:
    """Add a weighted sum of some rows of a padded matrix to `n` totals, as `accumulate` does."""
    cdef int at_once = 16  # few enough streams for the processor to prefetch
    cdef int top = 0
    cdef Py_ssize_t left
    while top < count:
        left = 0
        while left < n:
            loops.accumulate(
                weights + top, rows + top, min(at_once, count - top),
                <const char*>matrix + left * loops.itemsize, stride,
                padded(min(<int>MAX_LANES, <int>(n - left))), totals + left,
                bulks + left if bulks else NULL,
            )
            left += MAX_LANES
        top += at_once


cdef inline void add_carrying(double term, double* total, double* carry) noexcept nogil:
    """Add a term, and carry what rounding loses into the next addition (Kahan)."""
    cdef double before = total[0], addend = term + carry[0], after = before + addend
    total[0], carry[0] = after, addend - (after - before)
