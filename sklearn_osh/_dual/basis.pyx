"""The basis of the pivoting method: rows held on the margin, and a factor of their KKT system.

Moving weight from the first member r to other rows keeps sum(coef) = 0, and has the Hessian

    H[i, j] = K[i, j] - K[i, r] - K[r, j] + K[r, r].

The members are affinely independent in feature space, so among them H = R'R with R upper
triangular. Column i of R holds member i's coordinates as seen from r. The other rows get such a
column too, and a *height*: their squared distance from the members' affine hull, which is the
curvature that they would have as a driver. A member joins or leaves in one pass over part of R.
"""

cimport cython
from libc.math cimport hypot, sqrt
from libc.string cimport memmove, memset
from scipy.linalg.cython_blas cimport drot, dtrsm

from .._nogil cimport Buffer, Pulse
from .._simd.dispatch cimport loops
from .._simd.table cimport LANE_STEP, STREAMS, add_rows
from .problem cimport Dual

# Columns that are solved for together: enough for BLAS's speed, few enough to let Ctrl-C in.
cdef int COLUMNS_AT_ONCE = 256


@cython.final
cdef class Basis:
    """Directions, heights and R's columns follow `order`. Row and column 0 of R are unused."""

    def __init__(self, Pulse pulse):
        self.memory, self.factor_memory, self.pulse = Buffer(), Buffer(), pulse

    cdef int attach(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil:
        """Turn to a problem. The members stay if it has them all, and fits."""
        # Room to grow costs nothing until it is touched. Vector sums run a little past the last
        # row, and an odd stride spreads a column over the processor's cache.
        cdef Py_ssize_t size = (dual.n + dual.n // 2 + LANE_STEP) | 1
        self.kernel, self.stride, self.rows, self.n_rows = kernel, stride, dual.rows, dual.n
        if not (self.n and dual.n + LANE_STEP <= self.factor_stride and self.find_members()):
            self.n, self.factor_stride = 0, size
            self.factor = <double*>self.factor_memory.reserve(size * size * 8)
            self.coordinates = <double*>self.memory.reserve(size * (3 * 8 + 4 * sizeof(int)))
            self.heights, self.overlaps = self.coordinates + size, self.coordinates + 2 * size
            self.order = <int*>(self.coordinates + 3 * size)
            self.places, self.rows_then = self.order + size, self.order + 2 * size
            self.numbers = self.order + 3 * size
        self.list_outsiders()
        return self.project_outsiders() if self.n else 0

    cdef void clear(self) noexcept nogil:
        """Let all members go, and with them the rounding that the factor gathered."""
        self.n = 0

    cdef bint find_members(self) noexcept nogil:
        """Follow the members to their rows in a new problem, and return whether all are there."""
        cdef int k, row
        for k in range(self.n):
            row = self.order[k]
            if row >= self.n_rows or self.rows[row] != self.rows_then[row]:
                row = 0
                while row < self.n_rows and self.rows[row] != self.rows_then[self.order[k]]:
                    row += 1
                if row == self.n_rows:
                    return False
                self.order[k] = row
        return True

    cdef void list_outsiders(self) noexcept nogil:
        cdef int k, row, count = self.n
        for row in range(self.n_rows):
            self.places[row], self.rows_then[row], self.numbers[row] = -1, self.rows[row], row
        for k in range(self.n):
            self.places[self.order[k]] = k
        for row in range(self.n_rows):
            if self.places[row] < 0:
                self.order[count], self.places[row] = row, count
                count += 1

    cdef int project_outsiders(self) except -1 nogil:
        """Compute the columns and heights of the rows that are not members."""
        cdef int n_axes = self.n - 1, stride = self.factor_stride, left = self.n, width, k, place
        cdef double one = 1
        for k in range(1, self.n):
            self.read_hessian(self.order[k], self.axis(k))
        while n_axes and left < self.n_rows:
            width = min(COLUMNS_AT_ONCE, self.n_rows - left)
            # BLAS reads by columns, and so sees R'.
            dtrsm(
                "R", "L", "T", "N", &width, &n_axes, &one, self.axis(1) + 1, &stride,
                self.axis(1) + left, &stride,
            )
            self.pulse.spend(<double>width * n_axes * n_axes / 8)
            left += width
        for place in range(self.n, self.n_rows):
            self.heights[place] = self.hessian(self.order[place], self.order[place])
        for k in range(1, self.n):
            self.change_heights(k, -1)
        return 0

    cdef int begin_with(self, int row) except -1 nogil:
        """Make a row the only member."""
        self.order[0], self.n = row, 1
        self.list_outsiders()
        return self.project_outsiders()

    cdef void balance(self, const double* gradient, double* direction) noexcept nogil:
        """Find the move that makes the members' gradients equal: Newton's step."""
        cdef double* solved = self.coordinates
        cdef int k
        for k in range(1, self.n):
            solved[k] = gradient[self.order[k]] - gradient[self.order[0]]
        for k in range(1, self.n):
            solved[k] /= self.axis(k)[k]
            loops.add_scaled(-solved[k], self.axis(k) + k + 1, solved + k + 1, self.n - k - 1)
        self.solve_back(direction)

    cdef double offset(self, int row, double* direction) noexcept nogil:
        """Find the move that keeps the members' gradients equal while `row` rises by one.

        The row is put next after the members. Return the move's curvature, and leave in `overlaps`
        how much more K coef changes at each outsider than at the members.
        """
        cdef int k, n = self.n, place = self.places[row]
        cdef double* axis
        self.read_hessian(row, self.overlaps)
        self.overlaps[n], self.overlaps[place] = self.overlaps[place], self.overlaps[n]
        self.swap(n, place)
        for k in range(1, n):
            axis = self.axis(k)
            axis[n], axis[place] = axis[place], axis[n]
            self.coordinates[k] = -axis[n]
        add_rows(
            &loops.double_, self.factor + n, self.factor_stride, self.n_rows - n, self.numbers + 1,
            self.coordinates + 1, n - 1, self.overlaps + n, NULL,
        )
        self.solve_back(direction)
        direction[0] -= 1
        direction[n] = 1
        return self.overlaps[n]

    cdef void add(self, double curvature) noexcept nogil:
        """Admit the row last given to `offset`."""
        cdef double* axis = self.axis(self.n)
        cdef double length = sqrt(curvature)
        cdef int place
        axis[self.n] = length
        for place in range(self.n + 1, self.n_rows):
            axis[place] = self.overlaps[place] / length
        self.n += 1
        self.change_heights(self.n - 1, -1)

    cdef void remove(self, int place) noexcept nogil:
        """Make a member the first outsider."""
        cdef double* axis
        cdef double leaving
        cdef int k, first, last = self.n - 1
        self.n = last
        if last == 0:
            return
        if place == 0:
            self.change_reference()
            place = 1
        for k in range(place, last):
            self.swap(k, k + 1)
        for k in range(1, last + 1):
            axis, first = self.axis(k), max(place, k - 1)
            leaving = axis[place] if k <= place else 0
            memmove(axis + first, axis + first + 1, (last - first) * sizeof(double))
            axis[last] = leaving
            if k > place:
                self.rotate(k - 1)
        self.heights[last] = 0
        self.change_heights(last, 1)

    cdef void change_reference(self) noexcept nogil:
        """Swap the first two members. The second lies along the first axis alone."""
        cdef double* axis = self.axis(1)
        cdef int place
        for place in range(2, self.n_rows):
            axis[place] -= axis[1]
        axis[1] = -axis[1]
        self.swap(0, 1)

    cdef void rotate(self, int k) noexcept nogil:
        """Turn axes k and k + 1, to clear the entry below the diagonal in column k."""
        cdef double* upper = self.axis(k) + k
        cdef double* lower = self.axis(k + 1) + k
        cdef double length = hypot(upper[0], lower[0])
        cdef double cosine = upper[0] / length, sine = lower[0] / length
        cdef int count = self.n_rows - k, one = 1
        drot(&count, upper, &one, lower, &one, &cosine, &sine)

    cdef void solve_back(self, double* direction) noexcept nogil:
        # Not BLAS's, which is slow to call on a small factor, and slow to read a large one.
        cdef double[STREAMS] known
        cdef int k, top, stop = self.n
        direction[0] = 0
        while stop > 1:
            top = 1 + (stop - 2) // STREAMS * STREAMS
            memset(known, 0, sizeof(known))
            if stop < self.n:
                loops.dot_rows(
                    self.axis(top) + stop, self.factor_stride, direction + stop, self.n - stop,
                    known,
                )
            for k in range(stop - 1, top - 1, -1):
                known[k - top] += loops.dot(self.axis(k) + k + 1, direction + k + 1, stop - k - 1)
                direction[k] = (self.coordinates[k] - known[k - top]) / self.axis(k)[k]
                direction[0] -= direction[k]
            stop = top

    cdef void change_heights(self, int k, double sign) noexcept nogil:
        cdef const double* axis = self.axis(k)
        cdef int place
        for place in range(self.n, self.n_rows):
            self.heights[place] += sign * axis[place] * axis[place]

    cdef void read_hessian(self, int row, double* out) noexcept nogil:
        """Write a row of H at the outsiders' places."""
        cdef int place
        for place in range(self.n, self.n_rows):
            out[place] = self.hessian(row, self.order[place])

    cdef inline double hessian(self, int row, int other) noexcept nogil:
        cdef int reference = self.order[0]
        cdef const double* own = self.kernel + row * self.stride
        cdef const double* base = self.kernel + reference * self.stride
        return (own[other] - base[other]) - (own[reference] - base[reference])

    cdef inline double* axis(self, int k) noexcept nogil:
        return self.factor + k * self.factor_stride

    cdef inline void swap(self, int one, int other) noexcept nogil:
        """Exchange the rows at two places, but for their columns."""
        self.order[one], self.order[other] = self.order[other], self.order[one]
        self.heights[one], self.heights[other] = self.heights[other], self.heights[one]
        self.places[self.order[one]], self.places[self.order[other]] = one, other
