"""Referees score a match between two classes for one sample, computing only what is asked for."""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport int64_t

from .._kernels.rows cimport row_dot, rows_of
from .._kernels.tiler cimport Tiler
from .._nogil cimport Buffer
from .._simd.table cimport LANE_STEP, MAX_LANES, Rows, padded
from .ledger cimport pair_number

cdef enum:
    # Pairs whose scores for a heat are remembered. More would fall out of the processor's cache.
    MEMO_SIZE = 2048

# Bytes of kernel values in a batch, unless it has the fewest samples.
cdef double BATCH_BYTES = 2 ** 24


cdef class Referee:
    """Samples take their seats a batch at a time. A match is always a < b, and positive for a."""

    cdef int seat(self, const int* samples, int count) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef double score(self, int seat, int a, int b) noexcept nogil:
        return 0

    cdef double doubt(self, int seat, int a, int b) noexcept nogil:
        """Return how far a rough score may lie from the exact one."""
        return 0


@cython.final
cdef class LinearReferee(Referee):
    """Scores a match as w . x + b, from each pair's normal w."""

    cdef object points
    cdef Rows rows
    cdef const double[:, ::1] normals
    cdef const int* samples

    def __init__(self, points, normals, intercepts, n_classes):
        self.points, self.rows, self.normals = points, rows_of(points), normals
        self.intercepts, self.n_classes, self.batch_size = intercepts, n_classes, HEAT

    cdef int seat(self, const int* samples, int count) except -1 nogil:
        self.samples = samples
        return self.pulse.spend(count * (self.rows.lengths[samples[0]] + 20.0) * self.n_classes)

    cdef double score(self, int seat, int a, int b) noexcept nogil:
        cdef int64_t pair = pair_number(a, b, self.n_classes)
        cdef double product = row_dot(&self.rows, self.samples[seat], &self.normals[pair, 0])
        self.overflowed |= not isfinite(product)
        return product + self.intercepts[pair]


@cython.final
cdef class KernelReferee(Referee):
    """Computes a batch's kernel values once, and scores a match for a whole heat in one vector sum.

    A rough tiler comes with `masses`: each pair's sum of |coef| * size, and of |coef| * error.
    """

    cdef Tiler tiler
    cdef const double[:, ::1] coef, masses
    cdef const int[::1] starts
    cdef bint is_rough
    cdef int n_support, n_slots
    cdef Buffer kernel_memory, memo_memory
    cdef char* kernel
    # The scores of recent matches, and for each which pair and heat it was.
    cdef double* memo
    cdef int64_t* tags

    def __init__(self, Tiler tiler, coef, starts, intercepts, masses=None):
        self.tiler, self.coef, self.starts, self.intercepts = tiler, coef, starts, intercepts
        self.n_classes, self.n_support = len(starts) - 1, coef.shape[1]
        self.masses, self.is_rough = masses, masses is not None
        steps = int(BATCH_BYTES / (max(self.n_support, 1) * tiler.loops.itemsize * LANE_STEP))
        self.batch_size = min(max(steps, 1) * LANE_STEP, tiler.max_lanes)
        self.kernel_memory, self.memo_memory = Buffer(), Buffer()
        self.n_slots = min(len(intercepts), <int>MEMO_SIZE)
        self.memo = <double*>self.memo_memory.reserve(self.n_slots * (HEAT + 1) * 8)
        self.tags = <int64_t*>(self.memo + self.n_slots * HEAT)

    cdef int seat(self, const int* samples, int count) except -1 nogil:
        cdef Py_ssize_t row_bytes = padded(count) * self.tiler.loops.itemsize
        cdef int[MAX_LANES] sources
        cdef int top = 0, height, k
        self.kernel = <char*>self.kernel_memory.reserve(self.n_support * row_bytes)
        self.tiler.load(samples, count)
        while top < self.n_support:
            height = min(self.tiler.max_height, self.n_support - top)
            for k in range(height):
                sources[k] = top + k
            self.tiler.fill(sources, height, self.kernel + top * row_bytes)
            self.pulse.spend(self.tiler.cost * height * self.tiler.width)
            top += height
        for k in range(self.n_slots):
            self.tags[k] = -1
        return 0

    cdef double score(self, int seat, int a, int b) noexcept nogil:
        cdef int64_t pair = pair_number(a, b, self.n_classes)
        cdef int left = seat - seat % HEAT, slot = pair % MEMO_SIZE, lane
        cdef double* scores = self.memo + slot * HEAT
        if self.tags[slot] != pair * MAX_LANES + left:
            self.tags[slot] = pair * MAX_LANES + left
            for lane in range(HEAT):
                scores[lane] = 0
            self.add_class(a, b - 1, left, scores)
            self.add_class(b, a, left, scores)
        self.overflowed |= not (self.is_rough or isfinite(scores[seat - left]))
        return scores[seat - left] + self.intercepts[pair]

    cdef void add_class(self, int own, int line, int left, double* scores) noexcept nogil:
        """Add one class's share of a pair's scores, in sums no longer than error bounds assume."""
        cdef double[MAX_LANES] weights
        cdef int[MAX_LANES] picks
        cdef int row, count = 0, last = self.starts[own + 1] - 1, most = self.tiler.max_height
        for row in range(self.starts[own], last + 1):
            weights[count], picks[count] = self.coef[line, row], row
            count += self.coef[line, row] != 0
            if count == most or row == last:
                self.tiler.loops.accumulate(
                    weights, picks, count, self.kernel + left * self.tiler.loops.itemsize,
                    self.tiler.width, min(<int>HEAT, self.tiler.width - left), scores, NULL,
                )
                count = 0

    cdef double doubt(self, int seat, int a, int b) noexcept nogil:
        cdef int64_t pair = pair_number(a, b, self.n_classes)
        cdef int sample = self.tiler.lanes[seat]
        if not self.is_rough:
            return 0
        return (
            self.tiler.target_errors[sample] * self.masses[0, pair]
            + self.tiler.target_sizes[sample] * self.masses[1, pair]
        )
