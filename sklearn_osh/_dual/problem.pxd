cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport fabs
from libc.stdint cimport int64_t

from .._nogil cimport Buffer
from .._simd.table cimport Survey

cpdef enum Method:
    AUTO
    SMO
    PIVOTING

# Why a method returned. Whether the answer is optimal is for its certificate to say.
cpdef enum Status:
    FINISHED
    STALLED
    OUT_OF_STEPS
    INSEPARABLE

# What is asked of a solve.
cdef struct Settings:
    double tol
    Method method
    # The most steps, or -1 for a limit that only a hopeless problem reaches.
    int64_t max_steps
    # Return STALLED rather than change method or persevere: the caller has a better idea.
    bint stop_on_stall
    bint shrinking
    # Follow SMO with pivoting, for an answer that is exact up to rounding.
    bint polish
    # Make |w| exact too, where that is cheap. A search reads nothing but its models' scores.
    bint exact_margin

cdef struct Certificate:
    double intercept, squared_norm, violation, rounding, gap
    int64_t steps, status


@cython.final
cdef class Dual:
    cdef Buffer memory
    cdef int n
    cdef bint hard_margin
    # Whether only the bounds have changed since it was last solved, so that its gradient holds.
    cdef bint is_resumed
    cdef double* coef
    cdef double* gradient
    cdef double* lower
    cdef double* upper
    # Kernel values are at most size[i] * size[j], and a gradient is off by at most its `doubt`.
    cdef double* size
    cdef double* doubt
    # Each row's number in the kernel matrix, and its place in the problem that this is part of.
    cdef int* rows
    cdef int* places

    cdef int resize(self, int n) except -1 nogil
    cdef int take(self, Dual whole, const int* places, int n) except -1 nogil
    cdef void make_feasible(self) noexcept nogil
    cdef int shortest_free_row(self, double change) noexcept nogil
    cdef void rescale_start(self) noexcept nogil
    cdef void restart(self) noexcept nogil
    cdef int list_support(self, int* places) noexcept nogil
    cdef int list_mixed(self, double above, double at_most, int* places) noexcept nogil
    cdef int list_movers(
        self, int start, int stop, double above, double below, int* places
    ) noexcept nogil
    cdef Survey survey(self) noexcept nogil
    cdef double rounding(self, Survey survey, double mass) noexcept nogil
    cdef double target(self, Survey survey, double mass, double tol) noexcept nogil
    cdef bint has_diverged(self, Survey survey, double mass) noexcept nogil
    cdef double headway(self) noexcept nogil
    cdef Certificate certify(self, Status status, int64_t steps) noexcept nogil


cdef inline double label(Dual dual, int row) noexcept nogil:
    return 1 if dual.upper[row] > 0 else -1


cdef inline bint is_free(Dual dual, int row) noexcept nogil:
    return (dual.lower[row] < dual.coef[row]) & (dual.coef[row] < dual.upper[row])


cdef inline double room(Dual dual, int row, double direction) noexcept nogil:
    """Return how far a coefficient can move in this direction."""
    return dual.upper[row] - dual.coef[row] if direction > 0 else dual.coef[row] - dual.lower[row]


cdef inline void move(Dual dual, int row, double change) noexcept nogil:
    """Change a coefficient, and put it on its bound if only rounding separates them."""
    if room(dual, row, change) - fabs(change) <= 8 * DBL_EPSILON * (
        fabs(change) + fabs(dual.coef[row])
    ):
        dual.coef[row] = dual.upper[row] if change > 0 else dual.lower[row]
    else:
        dual.coef[row] += change


cdef inline int64_t step_limit(Settings settings, int n) noexcept nogil:
    """Return `max_iter`, or else a limit that only a hopeless problem reaches, so that all end."""
    return settings.max_steps if settings.max_steps >= 0 else 10_000_000 + 2000 * <int64_t>n
