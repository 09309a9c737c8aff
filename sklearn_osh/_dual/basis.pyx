"""The basis of the pivoting method: rows held on the margin, and a factor of their KKT system.

Moving weight from the first member r to the others keeps sum(coef) = 0, and has the Hessian

    H[i, j] = K[i, j] - K[i, r] - K[r, j] + K[r, r].

The members are affinely independent in feature space, so H = R'R with R upper triangular. Column
i of R holds member i's coordinates as seen from r. A member joins or leaves in O(n^2).
"""

cimport cython
from libc.math cimport hypot, sqrt
from libc.string cimport memcpy, memmove, memset
from scipy.linalg.cython_blas cimport drot, dtrsv

from .._nogil cimport Buffer
from .._simd.dispatch cimport loops
from .problem cimport Dual


@cython.final
cdef class Basis:
    """Directions have an entry for each member, in order. Row and column 0 of R are unused."""

    def __init__(self):
        self.memory, self.factor_memory = Buffer(), Buffer()

    cdef int attach(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil:
        """Turn to a problem. The members stay if it fits, and they have kept their places."""
        cdef Py_ssize_t size = (dual.n + dual.n // 8 + 1) | 1
        cdef int k, row
        self.kernel, self.stride, self.rows = kernel, stride, dual.rows
        for k in range(self.n):
            row = self.members[k]
            if not (row < dual.n < self.factor_stride and self.rows[row] == self.rows_then[row]):
                self.clear()
                break
        if self.n == 0:
            self.factor_stride = size
            self.factor = <double*>self.factor_memory.reserve(size * size * 8)
            self.coordinates = <double*>self.memory.reserve(size * (8 + 3 * sizeof(int)))
            self.members = <int*>(self.coordinates + size)
            self.contains, self.rows_then = self.members + size, self.members + 2 * size
            memset(self.contains, 0, size * sizeof(int))
        return 0

    cdef void clear(self) noexcept nogil:
        """Have the next `attach` start afresh, free of the rounding that the factor gathered."""
        self.n = 0

    cdef void balance(self, const double* gradient, double* direction) noexcept nogil:
        """Find the move that makes the members' gradients equal: Newton's step."""
        cdef int k
        for k in range(1, self.n):
            self.coordinates[k] = gradient[self.members[k]] - gradient[self.members[0]]
        self.solve("N", self.coordinates)
        self.solve_back(direction)

    cdef double offset(self, int row, double* direction) noexcept nogil:
        """Find the move that keeps the members' gradients equal while `row` rises by one.

        The direction gains an entry for `row`. Return its curvature, which is the squared distance
        of `row` from the members' affine hull.
        """
        cdef int reference = self.members[0], k
        cdef const double* own = self.kernel + row * self.stride
        cdef const double* base = self.kernel + reference * self.stride
        cdef double common = own[reference] - base[reference]
        for k in range(1, self.n):
            self.coordinates[k] = common - (own[self.members[k]] - base[self.members[k]])
        self.solve("N", self.coordinates)
        self.solve_back(direction)
        direction[0] -= 1
        direction[self.n], self.members[self.n] = 1, row
        return own[row] - base[row] - common - loops.dot(
            self.coordinates + 1, self.coordinates + 1, self.n - 1
        )

    cdef void add(self, int row, double curvature) noexcept nogil:
        """Admit the row last given to `offset`, or a first member."""
        cdef int k
        for k in range(1, self.n):
            self.factor[k * self.factor_stride + self.n] = -self.coordinates[k]
        self.factor[self.n * self.factor_stride + self.n] = sqrt(curvature)
        self.members[self.n], self.contains[row] = row, True
        self.rows_then[row] = self.rows[row]
        self.n += 1

    cdef void remove(self, int place) noexcept nogil:
        cdef double* upper
        cdef double* lower
        cdef double length, cosine, sine
        cdef int k, first, count, one = 1
        self.contains[self.members[place]] = False
        memmove(self.members + place, self.members + place + 1, (self.n - place - 1) * sizeof(int))
        if place == 0:
            # The next member becomes the reference; it lies along the first axis alone.
            place = 1
            for k in range(2, self.n):
                self.factor[self.factor_stride + k] -= self.factor[self.factor_stride + 1]
        self.n -= 1
        for k in range(1, self.n + 1):
            first = max(place, k - 1)
            upper = self.factor + k * self.factor_stride + first
            memmove(upper, upper + 1, (self.n - first) * sizeof(double))
        # Dropping a column left entries below the diagonal, which rotations clear.
        for k in range(place, self.n):
            upper = self.factor + k * self.factor_stride + k
            lower = upper + self.factor_stride
            length, count = hypot(upper[0], lower[0]), self.n - k
            cosine, sine = upper[0] / length, lower[0] / length
            drot(&count, upper, &one, lower, &one, &cosine, &sine)

    cdef void solve_back(self, double* direction) noexcept nogil:
        cdef int k
        memcpy(direction, self.coordinates, self.n * sizeof(double))
        self.solve("T", direction)
        direction[0] = 0
        for k in range(1, self.n):
            direction[0] -= direction[k]

    cdef void solve(self, char* how, double* vector) noexcept nogil:
        """Solve by R' for "N", or by R for "T": BLAS reads by columns, and so sees R'."""
        cdef int n = self.n - 1, stride = self.factor_stride, one = 1
        dtrsv("L", how, "N", &n, self.factor + stride + 1, &stride, vector + 1, &one)
