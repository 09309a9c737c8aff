"""Complementary pivoting on the KKT system, as Pontil and Verri train their hyperplanes.

With b the intercept, the KKT conditions are a linear complementarity problem: for each row, either
its coefficient is on a bound, or its slack, gradient - b, is zero. The rows of the second kind are
the basis. A row that breaks its condition becomes the *driver*: its coefficient moves, and the
basis moves with it so as to keep its own slacks at zero. Either the driver's slack reaches zero and
it enters the basis, or a coefficient reaches a bound and is pivoted out (the principal pivoting of
Dantzig, and of van de Panne and Whinston). The driver is the row that promises the largest gain,
which takes far fewer steps than the largest slack would. It starts from any feasible point, and
keeps the basis of its last run where it can, as from one working set to the next.

A driver that depends on the basis (a duplicate, or any row once the kernel's rank is used up) has
no curvature, so it can only be stopped by a bound: the basis never becomes singular. Members lie
strictly between their bounds, so every pivot gains and none can cycle. With a hard margin, a driver
that nothing stops proves that the classes cannot be separated.
"""

cimport cython
from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t
from libc.string cimport memset

from .._nogil cimport Buffer, Pulse
from .._simd.dispatch cimport loops
from .._simd.table cimport add_rows, padded
from .basis cimport Basis
from .problem cimport Dual, Survey, is_free, move, room

# Newton steps in a row that may go to mend rounding in the basis; more would not help.
cdef int MAX_REFINEMENTS = 3
# A row that is off by this many roundings is not given up on.
cdef double FAR_FROM_ROUNDING = 16
# A free row joins the first basis if its curvature is this many times what rounding could make.
cdef double CLEARLY_INDEPENDENT = 1e3
# Heights below this share of a row's own kernel value are mostly rounding, and count as equal.
cdef double LEAST_HEIGHT = 1e-13
# Past this many members their kernel rows leave the processor's cache, and are slow to read.
cdef int LARGE_BASIS = 300


cdef inline double infeasibility(
    Dual dual, int row, int reference, double mass, double tolerance
) noexcept nogil:
    """Return by how much a row breaks its condition, beyond the tolerance and rounding."""
    cdef double intercept = dual.gradient[reference], slack = dual.gradient[row] - intercept
    cdef double rounding = DBL_EPSILON * (
        2 + 2 * fabs(intercept) + mass * (dual.size[row] + dual.size[reference]) / 64
    )
    return fabs(slack) * (room(dual, row, slack) > 0) - max(0.49 * tolerance, rounding)


cdef inline double promise(Dual dual, int row, int reference, double height) noexcept nogil:
    """Return what the objective would gain by a driver, if no member reached a bound."""
    cdef double slack = dual.gradient[row] - dual.gradient[reference]
    cdef double curvature = max(height, LEAST_HEIGHT * dual.size[row] ** 2, DBL_MIN)
    cdef double step = min(fabs(slack) / curvature, room(dual, row, slack))
    return step * (fabs(slack) - step * curvature / 2)


@cython.final
cdef class Pivoting:
    def __init__(self, Pulse pulse):
        self.basis, self.memory, self.pulse = Basis(pulse), Buffer(), pulse

    cdef int64_t run(
        self, Dual dual, const double* kernel, Py_ssize_t stride, double tolerance,
        int64_t max_steps,
    ) except -1 nogil:
        """Pivot until the violation is within `tolerance` or rounding; return the steps taken."""
        cdef int driver = -1, refinements = 0
        cdef int64_t steps = 0
        cdef Survey survey
        cdef Prices prices
        cdef Move outcome
        # Unequal gradients in the basis can turn a driver against its own bound.
        cdef bint must_balance = True
        self.start(dual, kernel, stride)
        while steps < max_steps:
            survey = dual.survey()
            if not survey.top - survey.bottom > tolerance or dual.has_diverged(survey, survey.mass):
                return steps
            if self.basis.n == 0:
                self.basis.begin_with(survey.riser)
                driver = survey.faller
            prices = self.price(dual, driver, survey.mass, tolerance)
            driver = prices.driver
            if self.basis.n > 1 and refinements < MAX_REFINEMENTS and (
                must_balance or prices.imbalance > prices.worst / 16
            ):
                self.basis.balance(dual.gradient, self.direction)
                must_balance = self.advance(dual, self.basis.n) == BLOCKED
                refinements += not must_balance
            elif driver < 0:
                break
            elif (outcome := self.drive(dual, driver)) != STUCK:
                if outcome == FULL or not is_free(dual, driver):
                    driver = -1
                must_balance, refinements = False, 0
            elif self.basis.n > 1 and not refinements:
                must_balance = True
            elif self.basis.n > 1 and (
                prices.worst > FAR_FROM_ROUNDING * dual.rounding(survey, survey.mass)
            ):
                # The basis is so near singular that it magnifies rounding. Gather another.
                self.basis.clear()
                must_balance, refinements = True, 0
            else:
                break
            self.drop_bounded(dual)
            steps += 1
            self.pulse.spend((self.basis.n + 20.0) * dual.n)
        else:
            return steps
        # Rounding has stopped it short, which a new factor eases.
        self.basis.clear()
        return steps

    cdef Prices price(self, Dual dual, int driver, double mass, double tolerance) noexcept nogil:
        """Keep a driver that still breaks its condition, or choose the one that promises most."""
        cdef Prices prices = Prices(-1, 0, 0)
        cdef int reference = self.basis.order[0], place, row
        cdef double excess, gain, best = -1
        for place in range(1, dual.n):
            row = self.basis.order[place]
            excess = infeasibility(dual, row, reference, mass, tolerance)
            if place < self.basis.n:
                prices.imbalance = max(prices.imbalance, excess)
            elif excess > 0:
                prices.worst = max(prices.worst, excess)
                gain = INFINITY if row == driver else promise(
                    dual, row, reference, self.basis.heights[place]
                )
                if gain > best:
                    best, prices.driver = gain, row
        return prices

    cdef Move drive(self, Dual dual, int driver) noexcept nogil:
        """Move a driver as far as it can go, and admit it if its slack has reached zero."""
        self.basis.offset(driver, self.direction)
        cdef Move outcome = self.advance(dual, self.basis.n + 1)
        if outcome == FULL:
            self.basis.add(self.curvature)
        return outcome

    cdef int start(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil:
        """Bring the free rows that are independent into the basis. The others will be drivers."""
        cdef double curvature
        cdef int row
        self.change = <double*>self.memory.reserve(2 * padded(dual.n) * sizeof(double))
        self.direction = self.change + padded(dual.n)
        self.basis.attach(dual, kernel, stride)
        self.drop_bounded(dual)
        # All is measured from the first member, and a long one would swamp the digits of the rest.
        if self.basis.n == 0 and (row := dual.shortest_free_row(0)) >= 0:
            self.basis.begin_with(row)
        for row in range(dual.n):
            if self.basis.places[row] < self.basis.n or not is_free(dual, row):
                continue
            curvature = self.basis.heights[self.basis.places[row]]
            if not curvature > CLEARLY_INDEPENDENT * DBL_EPSILON * dual.size[row] ** 2:
                continue  # whatever its direction, which is costly to find
            curvature = self.basis.offset(row, self.direction)
            if curvature > CLEARLY_INDEPENDENT * self.curvature_noise(dual, self.basis.n + 1):
                self.basis.add(curvature)
            self.pulse.spend(<double>self.basis.n * dual.n)
        return 0

    cdef void drop_bounded(self, Dual dual) noexcept nogil:
        cdef int k
        for k in range(self.basis.n - 1, -1, -1):
            if not is_free(dual, self.basis.order[k]):
                self.basis.remove(k)

    cdef double curvature_noise(self, Dual dual, int count) noexcept nogil:
        """Return the curvature that rounding of the kernel values could give the direction."""
        cdef double squares = 0
        cdef int k
        for k in range(count):
            squares += (self.direction[k] * dual.size[self.basis.order[k]]) ** 2
        return DBL_EPSILON * squares + DBL_MIN

    cdef Move advance(self, Dual dual, int count) noexcept nogil:
        """Move the first `count` listed rows along the direction, to its optimum or a bound.

        Slope and curvature are measured afresh, so errors in the factor cost steps, not accuracy.
        Only a large basis is trusted to move as one, while its curvature is far above rounding.
        """
        cdef const int* rows = self.basis.order
        cdef double* direction = self.direction
        cdef double noise = self.curvature_noise(dual, count), slope, step, limit
        cdef bint trusted = count > self.basis.n > LARGE_BASIS
        cdef Move outcome = FULL
        cdef int k
        if trusted:
            self.infer_change(dual)
        if not (trusted and self.along(self.change, count) > CLEARLY_INDEPENDENT * noise):
            memset(self.change, 0, padded(dual.n) * sizeof(double))
            add_rows(
                &loops.double_, self.basis.kernel, self.basis.stride, dual.n, rows, direction,
                count, self.change, NULL,
            )
        slope = self.along(dual.gradient, count)
        self.curvature = max(self.along(self.change, count), noise)
        step = slope / self.curvature
        for k in range(count):
            limit = room(dual, rows[k], step * direction[k])
            if fabs(step * direction[k]) >= limit and direction[k] != 0:
                step, outcome = (1 if step > 0 else -1) * limit / fabs(direction[k]), BLOCKED
        if not fabs(step) > 0:
            return STUCK
        for k in range(count):
            if direction[k] != 0:
                move(dual, rows[k], step * direction[k])
        loops.add_scaled(-step, self.change, dual.gradient, dual.n)
        return outcome

    cdef double along(self, const double* values, int count) noexcept nogil:
        """Return the direction's product with a value for each row. Its entries sum to zero."""
        cdef const int* rows = self.basis.order
        cdef double total = 0
        cdef int k
        for k in range(1, count):
            total += self.direction[k] * (values[rows[k]] - values[rows[0]])
        return total

    cdef void infer_change(self, Dual dual) noexcept nogil:
        """Find the `change` of a driver's direction from the factor, without the kernel's rows."""
        cdef const int* order = self.basis.order
        cdef const double* base = self.basis.kernel + order[0] * self.basis.stride
        cdef double common = self.along(base, self.basis.n + 1)
        cdef int place
        for place in range(self.basis.n):
            self.change[order[place]] = common
        for place in range(self.basis.n, dual.n):
            self.change[order[place]] = common + self.basis.overlaps[place]
