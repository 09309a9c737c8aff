"""The choice of method for a problem whose kernel matrix is in memory.

SMO's steps are cheap, but an ill-conditioned problem needs millions. Pivoting costs about the same
whatever the conditioning. So SMO runs until it has spent what pivoting would, then hands over.
"""

cimport cython
from libc.stdint cimport INT64_MAX, int64_t

from .._nogil cimport Buffer, Pulse
from .._simd.dispatch cimport loops
from .._simd.table cimport add_rows
from .pivoting cimport Pivoting
from .problem cimport Certificate, Dual, Method, Settings, Status, Survey, label, step_limit
from .smo cimport smo

# SMO runs in stints of this many steps a row, which most problems never finish.
cdef int STINT = 10
# It also stops after about this many cycles, to let Ctrl-C in.
cdef double STINT_CYCLES = 5e7
# Times that a solve starts again from a recomputed gradient. Only rounding makes it need a second.
cdef int MAX_ATTEMPTS = 5


cdef inline double smo_cycles(double n, double steps) noexcept nogil:
    return steps * (80 + n)


cdef inline double pivoting_cycles(double n, double n_free) noexcept nogil:
    """Estimate a factorisation and the pivots that follow it."""
    return n_free ** 3 / 8 + (20 + n_free / 2) * (n_free * (n / 4 + n_free / 2) + 10 * n)


@cython.final
cdef class InCore:
    """Solves small pairs whole, and the working sets of large ones."""

    def __init__(self, Pulse pulse):
        self.pivoting, self.pulse, self.scratch = Pivoting(pulse), pulse, Buffer()

    cdef void begin(self, Settings settings, int n) noexcept nogil:
        """Start on a pair of `n` rows."""
        self.settings, self.steps, self.max_steps = settings, 0, step_limit(settings, n)
        self.pivots = settings.method == Method.PIVOTING
        self.renew_basis()

    cdef void renew_basis(self) noexcept nogil:
        self.pivoting.basis.clear()
        self.basis_age = 0

    cdef int improve(
        self, Dual dual, const double* kernel, Py_ssize_t stride, double tolerance,
        bint stop_on_stall, int64_t max_pivots,
    ) except -1 nogil:
        """Work towards `tolerance`, until rounding or `max_pivots` stops it; return a `Status`."""
        cdef int64_t stint = min(STINT * dual.n, <int64_t>(STINT_CYCLES / smo_cycles(dual.n, 1)))
        # A stall is judged on this call alone; a change of method, on all of the pair's steps.
        cdef int64_t taken, first = self.steps if stop_on_stall else 0
        cdef Survey survey
        while not self.pivots:
            taken = smo(
                dual, kernel, stride, tolerance, min(stint, self.max_steps - self.steps),
                self.scratch,
            )
            self.steps += taken
            self.pulse.spend(smo_cycles(dual.n, taken))
            if self.steps >= self.max_steps:
                return Status.OUT_OF_STEPS
            if taken < stint:
                return Status.FINISHED
            survey = dual.survey()
            if not survey.top - survey.bottom > dual.target(survey, survey.mass, 0):
                return Status.FINISHED
            if smo_cycles(dual.n, self.steps - first) > pivoting_cycles(dual.n, survey.n_free):
                if stop_on_stall:
                    return Status.STALLED
                self.pivots = self.settings.method == Method.AUTO
        return self.pivot(dual, kernel, stride, tolerance, max_pivots)

    cdef int pivot(
        self, Dual dual, const double* kernel, Py_ssize_t stride, double tolerance,
        int64_t max_pivots,
    ) except -1 nogil:
        # A life far beyond any need, which turns a fight with rounding into a fresh start.
        cdef int64_t life = 1000 + 100 * <int64_t>dual.n
        cdef int64_t taken = self.pivoting.run(
            dual, kernel, stride, tolerance, min(life, max_pivots, self.max_steps - self.steps)
        )
        self.steps, self.basis_age = self.steps + taken, self.basis_age + taken
        if self.basis_age >= life:
            self.renew_basis()
        return Status.OUT_OF_STEPS if self.steps >= self.max_steps else Status.FINISHED

    cdef int solve(
        self, Dual dual, const double* kernel, Py_ssize_t stride, Certificate* certificate
    ) except -1 nogil:
        """Solve a whole pair from its feasible coefficients, and certify the answer."""
        cdef Status status = Status.FINISHED
        cdef double target
        cdef Survey survey
        cdef int attempt
        self.refresh(dual, kernel, stride)
        dual.rescale_start()
        for attempt in range(MAX_ATTEMPTS):
            survey = dual.survey()
            target = dual.target(survey, survey.mass, self.settings.tol)
            if attempt and not survey.top - survey.bottom > target:
                break
            if status != Status.FINISHED or dual.has_diverged(survey, survey.mass):
                break
            status = <Status>self.improve(
                dual, kernel, stride, 0 if self.pivots else 0.999 * target,
                self.settings.stop_on_stall, INT64_MAX,
            )
            if self.settings.polish and self.max_steps - self.steps > STINT * dual.n:
                self.pivot(dual, kernel, stride, 0, INT64_MAX)
            dual.make_feasible()
            self.refresh(dual, kernel, stride)
        certificate[0] = dual.certify(status, self.steps)
        return 0

    cdef int refresh(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil:
        """Recompute the gradient, which drifts as steps add their rounding."""
        cdef double* weights = <double*>self.scratch.reserve(dual.n * (8 + sizeof(int)))
        cdef int* rows = <int*>(weights + dual.n)
        cdef int row, k, count = dual.list_support(rows)
        for k in range(count):
            weights[k] = -dual.coef[rows[k]]
        for row in range(dual.n):
            dual.gradient[row] = label(dual, row)
        add_rows(&loops.double_, kernel, stride, dual.n, rows, weights, count, dual.gradient, NULL)
        return 0
