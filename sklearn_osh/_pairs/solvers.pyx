"""One thread's solvers: for pairs small enough to share their kernel blocks, and for the rest."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from .._dual.decomposition cimport Decomposition
from .._dual.in_core cimport InCore
from .._dual.problem cimport Certificate, Dual, Settings, Status
from .._kernels.tiler cimport Tiler
from .._nogil cimport Buffer, Pulse
from .._simd.dispatch cimport loops
from .._simd.table cimport padded
from .ledger cimport Ledger, pair_number


@cython.final
cdef class SmallPairSolver:
    """Solves the pairs between two groups of classes from one block of kernel values.

    Each class's block against itself is kept for all its pairs, in `squares` from `offsets[class]`.
    """

    cdef Ledger ledger
    cdef Settings settings
    cdef Tiler tiler
    cdef InCore in_core
    cdef Dual dual
    cdef Buffer row_memory, block_memory, matrix_memory
    cdef double[::1] squares
    cdef const int64_t[::1] offsets

    def __init__(self, matrix, Ledger ledger, settings, squares, offsets, Pulse pulse):
        self.ledger, self.settings, self.squares, self.offsets = ledger, settings, squares, offsets
        self.tiler, self.in_core, self.dual = matrix.exact(), InCore(pulse), Dual()
        self.tiler.pulse = pulse
        self.row_memory, self.block_memory, self.matrix_memory = Buffer(), Buffer(), Buffer()

    def solve(self, const int[::1] group, const int[::1] later_group):
        """Solve each pair of a class and a later one; stop at, and return, an inseparable one.

        Each group must meet itself before it meets another.
        """
        cdef bint same = group[0] == later_group[0]
        cdef int* rows
        cdef int* columns
        cdef double* block
        cdef int height, width, i, j, top = 0, left
        with nogil:
            rows = <int*>self.row_memory.reserve(self.start(self.ledger.n_classes) * sizeof(int))
            height = self.list_rows(group, rows)
            columns = rows if same else rows + height
            width = self.list_rows(later_group, columns)
            block = <double*>self.block_memory.reserve(<size_t>height * width * sizeof(double))
            if same:
                self.tiler.square(rows, height, block, width)
                self.keep_squares(group, block, width)
            else:
                self.tiler.block(rows, height, columns, width, block, width)
            for i in range(group.shape[0]):
                left = 0
                for j in range(later_group.shape[0]):
                    if group[i] < later_group[j] and Status.INSEPARABLE == self.solve_pair(
                        group[i], later_group[j], block + top * width + left, width
                    ):
                        with gil:
                            return group[i], later_group[j]
                    left += self.count(later_group[j])
                top += self.count(group[i])

    cdef inline int start(self, int c) noexcept nogil:
        return self.ledger.starts[c]

    cdef inline int count(self, int c) noexcept nogil:
        return self.start(c + 1) - self.start(c)

    cdef int list_rows(self, const int[::1] group, int* rows) noexcept nogil:
        cdef int i, row, n = 0
        for i in range(group.shape[0]):
            for row in range(self.start(group[i]), self.start(group[i] + 1)):
                rows[n] = row
                n += 1
        return n

    cdef void keep_squares(self, const int[::1] group, double* block, int width) noexcept nogil:
        cdef int i, n
        for i in range(group.shape[0]):
            n = self.count(group[i])
            copy(block, width, n, n, &self.squares[self.offsets[group[i]]], n)
            block += n * width + n

    cdef int solve_pair(self, int a, int b, const double* between, int width) except -1 nogil:
        cdef int n_a = self.count(a), n_b = self.count(b), n = n_a + n_b, row, column
        cdef Py_ssize_t stride = padded(n)
        cdef double* kernel = <double*>self.matrix_memory.reserve(n * stride * sizeof(double))
        copy(&self.squares[self.offsets[a]], n_a, n_a, n_a, kernel, stride)
        copy(between, width, n_a, n_b, kernel + n_a, stride)
        loops.double_.transpose(between, width, n_a, n_b, kernel + n_a * stride, stride)
        copy(&self.squares[self.offsets[b]], n_b, n_b, n_b, kernel + n_a * stride + n_a, stride)
        for row in range(n):
            for column in range(n, stride):
                kernel[row * stride + column] = 0
        return self.climb(self.ledger, a, b, kernel, False)

    cdef int climb(
        self, Ledger ledger, int a, int b, const double* kernel, bint is_solved
    ) except -1 nogil:
        """Solve a pair for this ledger and each later one, and return the last `Status`."""
        cdef Certificate certificate
        cdef Settings settings = self.settings
        cdef int64_t taken = ledger.records[pair_number(a, b, ledger.n_classes)].steps
        if settings.max_steps >= 0:  # a pair that is solved again has only what is left
            settings.max_steps = max(settings.max_steps - taken, 0)
        certificate.status = Status.FINISHED
        if not is_solved:
            ledger.load(a, b, &self.tiler.source_sizes[0], self.dual)
            self.in_core.begin(settings, self.dual.n)
            self.in_core.solve(self.dual, kernel, padded(self.dual.n), &certificate)
            ledger.store(a, b, self.dual, certificate)
            self.tiler.pulse.spend(<double>self.dual.n * self.dual.n)
        if ledger.later is None:
            return certificate.status
        return self.climb(ledger.later, a, b, kernel, ledger.hand_on(a, b))


cdef void copy(
    const double* block, Py_ssize_t stride, int height, int width,
    double* out, Py_ssize_t out_stride,
) noexcept nogil:
    cdef int row
    for row in range(height):
        memcpy(out + row * out_stride, block + row * stride, width * sizeof(double))


def solve_large_pair(Decomposition decomposition, Ledger ledger, int a, int b, Settings settings):
    """Solve the pair a < b from the ledger's coefficients, and return a `Status`."""
    cdef Dual dual = decomposition.top.dual
    cdef Tiler tiler = decomposition.exact.expansion.tiler
    cdef Certificate certificate
    with nogil:
        ledger.load(a, b, &tiler.source_sizes[0], dual)
        decomposition.solve(settings, &certificate)
        ledger.store(a, b, dual, certificate)
    return certificate.status
