"""The state of a dual problem, how far it is from optimal, and the certificate of an answer."""

import numpy as np

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs, log

from .._kernels.rows cimport lost_in_sum
from .._nogil cimport Buffer
from .._simd.dispatch cimport loops
from .._simd.table cimport Survey, padded

CERTIFICATE = np.dtype(
    [(name, np.float64) for name in ("intercept", "squared_norm", "violation", "rounding", "gap")]
    + [("steps", np.int64), ("status", np.int64)]
)

# Once rounding in the gradient is this near the margin's own width of 1, no margin can be told.
cdef double DIVERGED_ROUNDING = 0.1
# A start is not stretched by less than this, which would only disturb a nearly optimal one.
cdef double LEAST_STRETCH = 1.01
# A coefficient above this share of the largest is a giant.
cdef double GIANT_SHARE = 1 / 64.0


@cython.final
cdef class Dual:
    """A two-class problem, or some of its rows with the others held fixed."""

    def __init__(self):
        self.memory = Buffer()

    cdef int resize(self, int n) except -1 nogil:
        """Make room for `n` rows, to be filled by the caller."""
        cdef Py_ssize_t width = padded(n), row
        self.n = n
        self.coef = <double*>self.memory.reserve(width * (6 * sizeof(double) + 2 * sizeof(int)))
        self.gradient, self.lower = self.coef + width, self.coef + 2 * width
        self.upper, self.size = self.coef + 3 * width, self.coef + 4 * width
        self.doubt = self.coef + 5 * width
        self.rows = <int*>(self.coef + 6 * width)
        self.places = self.rows + width
        for row in range(n, width):
            self.gradient[row] = 0
        return 0

    cdef int take(self, Dual whole, const int* places, int n) except -1 nogil:
        """Become the part of `whole` at these places."""
        cdef int row, place
        self.resize(n)
        self.hard_margin = whole.hard_margin
        for row in range(n):
            place = self.places[row] = places[row]
            self.rows[row], self.size[row] = whole.rows[place], whole.size[place]
            self.coef[row], self.gradient[row] = whole.coef[place], whole.gradient[place]
            self.lower[row], self.upper[row] = whole.lower[place], whole.upper[place]
            self.doubt[row] = whole.doubt[place]
        return 0

    cdef void make_feasible(self) noexcept nogil:
        """Clip the coefficients to their bounds, then move some until they sum to zero.

        The gradient stays as it is, and what the moves could have done to it becomes doubt.
        """
        cdef double excess = 0, lost = 0, largest = 0, moved = 0, change
        cdef int row, at_bounds
        for row in range(self.n):
            self.coef[row] = min(max(self.coef[row], self.lower[row]), self.upper[row])
            # Compensated, as the sum passes through values that would swamp what remains of it.
            lost += lost_in_sum(excess, self.coef[row])
            excess, largest = excess + self.coef[row], max(largest, fabs(self.coef[row]))
        excess += lost
        if (row := self.shortest_free_row(-excess)) >= 0:
            self.coef[row] -= excess
            excess, moved = 0, fabs(excess) * self.size[row]
        for at_bounds in range(2):
            for row in range(self.n if excess else 0):
                if self.coef[row] * excess > 0 and (at_bounds or is_free(self, row)):
                    # A row stays on its bound rather than mend what is only rounding.
                    if at_bounds and fabs(excess) <= 64 * DBL_EPSILON * largest:
                        break
                    change = excess if fabs(excess) < fabs(self.coef[row]) else self.coef[row]
                    self.coef[row] -= change
                    excess, moved = excess - change, moved + fabs(change) * self.size[row]
        for row in range(self.n):
            self.doubt[row] += moved * self.size[row]

    cdef int shortest_free_row(self, double change) noexcept nogil:
        """Return the row of least size that can take a change and stay free, or -1."""
        cdef int row, best = -1
        for row in range(self.n):
            if is_free(self, row) & (fabs(change) < room(self, row, change)):
                best = row if best < 0 or self.size[row] < self.size[best] else best
        return best

    cdef void rescale_start(self) noexcept nogil:
        """Stretch a warm start to new bounds, if that raises the objective, as after a rise in C.

        Go back to zero if that is better, as after a change of data.
        """
        cdef double alphas = 0, squared_norm = 0, factor = INFINITY, coef
        cdef int row
        for row in range(self.n):
            coef = self.coef[row]
            if coef != 0:
                alphas += fabs(coef)
                squared_norm += coef * (label(self, row) - self.gradient[row])
                factor = min(factor, 1 + room(self, row, coef) / fabs(coef))
        if not -INFINITY < squared_norm <= 2 * alphas:
            self.restart()
        elif LEAST_STRETCH < factor < INFINITY and alphas > (factor + 1) / 2 * squared_norm:
            for row in range(self.n):
                if self.coef[row] != 0:
                    move(self, row, (factor - 1) * self.coef[row])
                self.gradient[row] -= (factor - 1) * (label(self, row) - self.gradient[row])
                self.doubt[row] *= factor

    cdef void restart(self) noexcept nogil:
        cdef int row
        for row in range(self.n):
            self.coef[row], self.gradient[row], self.doubt[row] = 0, label(self, row), 0

    cdef int list_support(self, int* places) noexcept nogil:
        """List the support vectors and return their count.

        Sums over the list lose fewer digits while they stay small. So the giants, which cancel one
        another, come before the rest, and signs are mixed.
        """
        cdef double giant = 0
        cdef int row, count
        for row in range(self.n):
            giant = max(giant, GIANT_SHARE * fabs(self.coef[row]))
        count = self.list_mixed(giant, INFINITY, places)
        return count + self.list_mixed(0, giant, places + count)

    cdef int list_mixed(self, double above, double at_most, int* places) noexcept nogil:
        """List and count the rows whose |coef| is in a range, so that their sum stays near zero."""
        cdef int positive = 0, negative = self.n - 1, count = 0
        cdef double total = 0
        while True:
            while positive < self.n and not above < self.coef[positive] <= at_most:
                positive += 1
            while negative >= 0 and not above < -self.coef[negative] <= at_most:
                negative -= 1
            if positive < self.n and (total <= 0 or negative < 0):
                places[count] = positive
                positive += 1
            elif negative >= 0:
                places[count] = negative
                negative -= 1
            else:
                return count
            total += self.coef[places[count]]
            count += 1

    cdef int list_movers(
        self, int start, int stop, double above, double below, int* places
    ) noexcept nogil:
        """List and count the rows that can rise from a gradient `above`, or fall from `below`."""
        return loops.list_movers(
            start, stop, self.coef, self.lower, self.upper, self.gradient, above, below, places
        )

    cdef Survey survey(self) noexcept nogil:
        return loops.survey(self.n, self.coef, self.lower, self.upper, self.gradient, self.size)

    cdef double rounding(self, Survey survey, double mass) noexcept nogil:
        """Return how much of the violation float64 cannot vouch for: eps * sum(|coef * K|).

        Any free row could be the riser or the faller, but for its own rounding.
        """
        cdef double riser_size = max(self.size[survey.riser], survey.free_size)
        cdef double faller_size = max(self.size[survey.faller], survey.free_size)
        return DBL_EPSILON * (1 + mass * (riser_size + faller_size) / 2)

    cdef double target(self, Survey survey, double mass, double tol) noexcept nogil:
        """Return the violation to aim for: within `tol` despite rounding, if that can be had."""
        cdef double rounding = self.rounding(survey, mass)
        return max(tol - 1.01 * rounding, rounding / 16, 8 * DBL_EPSILON * (1 + fabs(survey.top)))

    cdef bint has_diverged(self, Survey survey, double mass) noexcept nogil:
        """Whether a hard margin's coefficients have grown as they do when there is no margin."""
        return self.hard_margin and not self.rounding(survey, mass) < DIVERGED_ROUNDING

    cdef double headway(self) noexcept nogil:
        """Return the objective as a share of the most that it can reach: from 0 to 1."""
        cdef Certificate now = self.certify(Status.FINISHED, 0)
        cdef double objective = -now.squared_norm / 2
        cdef int row
        if self.hard_margin:  # there is no bound but divergence, which is neared by factors
            return 1 - log(DIVERGED_ROUNDING / now.rounding) / log(DIVERGED_ROUNDING / DBL_EPSILON)
        for row in range(self.n):
            objective += fabs(self.coef[row])
        return objective / (objective + now.gap)

    cdef Certificate certify(self, Status status, int64_t steps) noexcept nogil:
        """Describe the current point, whose gradient must be exact near the margin."""
        cdef Survey survey = self.survey()
        cdef double intercept = 0, squared_norm = 0, alphas = 0, gap = 0, shortfall = 0, excess
        cdef int row
        for row in range(self.n):
            intercept += self.gradient[row] if is_free(self, row) else 0
        intercept = intercept / survey.n_free if survey.n_free else (survey.top + survey.bottom) / 2
        for row in range(self.n):
            excess = self.gradient[row] - intercept
            alphas += fabs(self.coef[row])
            squared_norm += self.coef[row] * (label(self, row) - excess)
            if self.hard_margin:
                shortfall = max(shortfall, label(self, row) * excess)
            else:
                gap += room(self, row, excess) * fabs(excess)
        if self.hard_margin:
            # The primal point is w, scaled up until every row clears the margin.
            gap = squared_norm * (1 + 1 / (1 - shortfall) ** 2) / 2 - alphas
            gap = max(gap, 0.0) if shortfall < 1 else INFINITY
        if self.has_diverged(survey, survey.mass):
            status = Status.INSEPARABLE
        return Certificate(
            intercept, squared_norm,
            0 if survey.top <= survey.bottom else survey.top - survey.bottom,  # NaN stays NaN
            self.rounding(survey, survey.mass), gap, steps, <int64_t>status,
        )
