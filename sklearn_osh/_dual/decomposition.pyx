"""A large problem, solved as a series of working sets.

Each round optimises a few hundred rows in memory, then updates every gradient for the coefficients
that moved (Joachims, "Making large-scale SVM learning practical", 1999). When most rows rest on a
bound, well clear of the margin, the others are *shrunk* into a smaller problem of the same kind.
The rows left out catch up in one sum when that is solved, and rejoin the search if they must.

Rough kernel values do most of the work. Exact ones then verify the answer, and carry on from it if
it falls short. A problem that stalls is ill-conditioned, and is finished thoroughly.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, isfinite, log, sqrt
from libc.stdint cimport INT64_MAX, int64_t

from .._kernels.cache cimport RowCache
from .._kernels.crew cimport Crew
from .._kernels.expansion cimport Expansion
from .._kernels.tiler cimport Tiler
from .._nogil cimport Buffer, Pulse
from .._simd.table cimport MAX_SEARCH
from .gradient cimport Gradient
from .in_core cimport InCore
from .problem cimport Certificate, Dual, Method, Settings, Status, Survey
from .working_set cimport WorkingSet

# A round takes in one violator for so many rows, within limits. More make fewer rounds, but more
# of them move only to move back.
cdef int ROWS_PER_VIOLATOR = 24, FEWEST_VIOLATORS = 32, MOST_VIOLATORS = 256
# For each so many rows it takes as many again, as the passes over all rows begin to tell.
cdef int VERY_MANY_ROWS = 60_000
# Pivoting takes one for so many free rows, as a wider choice of drivers saves steps.
cdef int FREE_PER_VIOLATOR = 4
# Free rows in a working set. With more, its matrix would leave the processor's cache.
cdef int MAX_FREE = 640
# A set this many times the size that it needs is chosen afresh, if it is solved by pivoting.
cdef double STALE = 1.25
# A round cuts the violation to this share; the rows outside would undo any finer work.
cdef double ROUND_GAIN = 0.1
# Shrinking keeps rows whose slack is below CLEARANCE + SWAY * violation.
cdef double CLEARANCE = 0.1, SWAY = 0.75
cdef int FEWEST_TO_SHRINK = 1024
# Storing a value pays if it takes this many cycles. It also does if rows are short enough to stay
# in the processor's cache, and many pairs share the cost of first touching the memory.
cdef double WORTH_STORING = 4
cdef int SHORT_ROW = 4096, MANY_PAIRS = 6
# A well-conditioned problem takes a few steps a row. This many, and some more, is a stall.
cdef int PATIENCE = 30, LEAST_PATIENCE = 2000
# The rough descent aims below `tol`, to leave room for its errors, but not below their usual size,
# here in units of float64's rounding.
cdef double ROUGH_AIM = 0.8, ROUGH_NOISE = 2.0 ** 24
# A rough answer whose noise is this many margins wide is no use even as a start.
cdef double HOPELESS_NOISE = 1e3
# A gradient counts as exact if its doubt is below this share of `tol`.
cdef double NEGLIGIBLE = 1e-6
# Limits that only a fight with rounding reaches: exact descents, and rounds without progress.
cdef int MAX_DESCENTS = 8, MAX_IDLE_ROUNDS = 20
# A round is idle if the violation is within so many roundings, and above this share of its best.
cdef double NEAR_ROUNDING = 4, PROGRESS = 0.9
# Neighbours that are searched first for a proof that a hard margin does not exist.
cdef int FIRST_CROWD = 1024
# A crowd's margin is thin if rounding is above this share of it. A larger crowd may then have none.
cdef double THIN_MARGIN = 1e-7


@cython.final
cdef class Level:
    """A problem, and the smaller one that it was last shrunk to."""

    def __init__(self):
        self.dual = Dual()

    cdef int shrink_to(self, const int* places, int n) except -1 nogil:
        if self.shrunk is None:
            with gil:
                self.shrunk = Level()
        return self.shrunk.dual.take(self.dual, places, n)


cdef int list_keepers(Dual dual, Survey survey, int* places) noexcept nogil:
    """List and count the rows that may yet move."""
    cdef double middle = (survey.top + survey.bottom) / 2
    cdef double reach = CLEARANCE + SWAY * (survey.top - survey.bottom)
    return dual.list_movers(0, dual.n, middle - reach, middle + reach, places)


cdef int heaviest_row(Dual dual) except -1 with gil:
    return dual.rows[np.abs(<double[:dual.n]>dual.coef).argmax()]


cdef int list_crowd(Dual dual, Tiler tiler, int centre, int n, int* places) except -1 with gil:
    """List the `n` rows that are about nearest, in feature space, to the row `centre`."""
    rows, sizes = np.asarray(<int[:dual.n]>dual.rows), np.asarray(<double[:dual.n]>dual.size)
    distances = sizes**2 - 2 * tiler.values(np.array([centre], np.intc), rows)[0]
    np.asarray(<int[:n]>places)[:] = np.sort(distances.argsort(kind="stable")[:n])
    return 0


@cython.final
cdef class Decomposition:
    """Solves pairs from one kernel matrix, on `n_threads` of a team and within `budget` bytes."""

    def __init__(self, matrix, n_pairs, budget, team, n_threads, Pulse pulse):
        self.cache, self.pulse, self.keepers = RowCache(budget), pulse, Buffer()
        self.top, self.working_set, self.in_core = Level(), WorkingSet(self.cache), InCore(pulse)
        threads = team, n_threads, pulse
        self.exact = Gradient(Expansion(Crew(matrix.exact(), matrix.exact, *threads), self.cache))
        if (tiler := matrix.rough()) is not None:
            self.rough = Gradient(Expansion(Crew(tiler, matrix.rough, *threads), self.cache))
        self.short_row = SHORT_ROW if n_pairs >= MANY_PAIRS else 0
        # A thorough working set holds a matrix and a factor of it.
        self.most_free = <int>min(max(sqrt(budget / 32), MAX_FREE), MAX_SEARCH / 2)

    @property
    def n_values(self):
        """How many rough and exact kernel values went into gradients, and into working sets."""
        rough = 0 if self.rough is None else self.rough.expansion.n_values
        return rough, self.exact.expansion.n_values, self.working_set.n_values

    @property
    def gradient(self):
        """The last pair's gradient as it was left, and the bound on each entry's error."""
        cdef Dual dual = self.top.dual
        return np.array(<double[:dual.n]>dual.gradient), np.array(<double[:dual.n]>dual.doubt)

    def contenders(self):
        """Mark the last pair's support vectors, and the rows that may yet become ones."""
        cdef Dual dual = self.top.dual
        cdef int[::1] places = np.empty(dual.n, np.intc)
        marks = np.asarray(<double[:dual.n]>dual.coef) != 0
        marks[np.asarray(places[:list_keepers(dual, dual.survey(), &places[0])])] = True
        return marks

    cdef int solve(self, Settings settings, Certificate* certificate) except -1 nogil:
        """Solve `top.dual` from its feasible coefficients, and certify the answer."""
        cdef Status status = Status.FINISHED
        cdef Survey survey
        cdef int descent
        self.in_core.begin(settings, self.top.dual.n)
        self.tol = settings.tol * (1 - 4 * NEGLIGIBLE)
        self.patience = PATIENCE * <int64_t>self.top.dual.n + LEAST_PATIENCE
        self.thorough = settings.method == Method.PIVOTING
        if self.rough is None or self.thorough:
            self.exact.recompute_all(self.top.dual)
            self.top.dual.rescale_start()
        else:
            status = <Status>self.rough_descent()
        for descent in range(MAX_DESCENTS + 1):
            self.top.dual.make_feasible()
            if status == Status.STALLED:
                if settings.stop_on_stall:
                    break
                status, self.thorough = Status.FINISHED, True
                if self.top.dual.hard_margin and settings.method == Method.AUTO:
                    self.probe_crowds()
                self.exact.recompute_all(self.top.dual)
            self.exact.verify(self.top.dual, NEGLIGIBLE * settings.tol, settings.exact_margin)
            survey = self.top.dual.survey()
            if (
                status != Status.FINISHED or descent == MAX_DESCENTS
                or survey.top - survey.bottom <= self.target(self.top.dual, survey, survey.mass, 0)
                or self.top.dual.has_diverged(survey, survey.mass)
            ):
                break
            status = <Status>self.descend(self.top, self.exact, 0)
        certificate[0] = self.top.dual.certify(status, self.in_core.steps)
        return 0

    cdef int rough_descent(self) except -1 nogil:
        cdef int status
        cdef Survey survey
        if not self.top.dual.is_resumed:
            self.rough.recompute_all(self.top.dual)
        self.top.dual.rescale_start()
        status = self.descend(self.top, self.rough, 0)
        survey = self.top.dual.survey()
        # Rough values can make two classes look inseparable, or overflow. Only exact ones may.
        if (
            self.top.dual.rounding(survey, survey.mass) * ROUGH_NOISE > HOPELESS_NOISE
            or not isfinite(survey.mass + survey.top - survey.bottom)
        ):
            self.top.dual.restart()
        return status

    cdef int probe_crowds(self) except -1 nogil:
        """Solve ever larger crowds of neighbours alone; if all are thin, go on from the last.

        If some rows have no margin then all have none, and a few show it far sooner.
        """
        cdef int size = FIRST_CROWD, centre = heaviest_row(self.top.dual), status
        cdef Survey survey
        if self.top.dual.n < 2 * size or self.exact.expansion.tiler.collapses:
            return 0  # the whole is small, or of low rank, and as quick
        while 2 * size <= self.top.dual.n:
            status = self.solve_crowd(centre, size)
            survey = self.top.shrunk.dual.survey()
            if self.top.shrunk.dual.has_diverged(survey, survey.mass):
                break
            if (
                status != Status.FINISHED
                or self.top.shrunk.dual.rounding(survey, survey.mass) < THIN_MARGIN
            ):
                self.in_core.pivots = False  # SMO may yet do for the whole
                return 0
            size, centre = 2 * size, heaviest_row(self.top.shrunk.dual)
        self.top.dual.restart()
        return self.exact.collect_moves(self.top.shrunk.dual, self.top.dual)

    cdef int solve_crowd(self, int centre, int size) except -1 nogil:
        """Solve a row's neighbours from zero, as `top.shrunk`, and return a `Status`."""
        cdef int* places = <int*>self.keepers.reserve(size * sizeof(int))
        cdef int status
        list_crowd(self.top.dual, self.exact.expansion.tiler, centre, size, places)
        self.top.shrink_to(places, size)
        self.top.shrunk.dual.restart()
        self.is_probing = True
        status = self.descend(self.top.shrunk, self.exact, 0)
        self.is_probing = False
        return status

    cdef int descend(self, Level level, Gradient gradient, double outer_mass) except -1 nogil:
        """Bring a level's violation to its target, and return a `Status`."""
        cdef double violation, target, mass, best = INFINITY
        cdef int status = Status.FINISHED, idle_rounds = 0
        cdef Survey survey
        self.enter(level.dual, gradient.expansion.tiler)
        while status == Status.FINISHED and idle_rounds < MAX_IDLE_ROUNDS:
            survey = level.dual.survey()
            violation, mass = survey.top - survey.bottom, outer_mass + survey.mass
            target = self.target(level.dual, survey, mass, gradient is self.rough)
            if not violation > target or level.dual.has_diverged(survey, mass):
                break
            self.report(level, violation, target)
            if violation < PROGRESS * best:
                best, idle_rounds = violation, 0
            elif violation < NEAR_ROUNDING * level.dual.rounding(survey, mass):
                idle_rounds += 1
            # Shrinking would throw away a cache that is serving well.
            if (not self.cache.capacity or self.cache.overflowed) and self.shrink(level, survey):
                mass -= level.shrunk.dual.survey().mass
                status = self.descend(level.shrunk, gradient, mass)
                gradient.rejoin(level.shrunk.dual, level.dual)
                self.enter(level.dual, gradient.expansion.tiler)
                idle_rounds += gradient.n_sources == 0
            else:
                status = self.play_round(level.dual, survey, target, gradient)
                idle_rounds += gradient.n_sources == 0
        return status

    cdef void report(self, Level level, double violation, double target) noexcept nogil:
        """Estimate the progress. An ill-conditioned violation falls only near the end."""
        cdef double share = log(violation / 2) / log(target / 2)
        if self.thorough and level is self.top:
            share = max(share, 0.9 * level.dual.headway())
        if self.pulse.progress < share <= 1 and not self.is_probing:
            self.pulse.progress = share

    cdef double target(self, Dual dual, Survey survey, double mass, bint rough) noexcept nogil:
        if rough:
            return max(ROUGH_AIM * self.tol, ROUGH_NOISE * dual.rounding(survey, mass))
        return dual.target(survey, mass, self.tol)

    cdef int enter(self, Dual dual, Tiler tiler) except -1 nogil:
        """Turn the working set and the cache to a level. A cache that would not pay is closed."""
        cdef bint pays = (
            not tiler.collapses and (tiler.cost >= WORTH_STORING or dual.n <= self.short_row)
            and self.cache.holds(MAX_FREE + MOST_VIOLATORS, dual.n, tiler.loops.itemsize)
        )
        self.working_set.reset(dual.n)
        return self.cache.reset(dual.n if pays else 0, tiler.loops.itemsize)

    cdef bint shrink(self, Level level, Survey survey) except -1 nogil:
        """Fill `level.shrunk` with the rows that may yet move, if they are at most half."""
        cdef int* keepers = <int*>self.keepers.reserve(level.dual.n * sizeof(int))
        cdef int count
        if not self.in_core.settings.shrinking or level.dual.n < FEWEST_TO_SHRINK:
            return False
        count = list_keepers(level.dual, survey, keepers)
        if 2 * count > level.dual.n:
            return False
        level.shrink_to(keepers, count)
        return True

    cdef int count_violators(self, int n, int n_free) noexcept nogil:
        """Return how many a round takes in, from `n` rows."""
        cdef int count = max(n // ROWS_PER_VIOLATOR, FEWEST_VIOLATORS)
        if self.thorough or count > MOST_VIOLATORS:
            count = MOST_VIOLATORS * min(1 + n // VERY_MANY_ROWS, 4)
        if self.in_core.pivots:
            return max(count, min(n_free // FREE_PER_VIOLATOR, self.most_free - n_free))
        return count

    cdef int play_round(
        self, Dual dual, Survey survey, double target, Gradient gradient
    ) except -1 nogil:
        cdef int n_violators = self.count_violators(dual.n, survey.n_free), status
        cdef double aim = max(0.9 * target, ROUND_GAIN * (survey.top - survey.bottom))
        cdef int64_t max_pivots = INT64_MAX
        if self.in_core.pivots:
            # Rows that are no longer free stay in the set, and slow each step.
            if self.working_set.n > STALE * (survey.n_free + n_violators):
                self.working_set.reset(dual.n)
            # Where steps are costly, a round takes only the first and best, whatever the violation.
            if survey.n_free > MAX_FREE:
                aim, max_pivots = 0.9 * target, n_violators // 2
        self.working_set.renew(
            dual, survey, n_violators, self.most_free if self.thorough else MAX_FREE,
            gradient.expansion.crew,
        )
        status = self.in_core.improve(
            self.working_set.dual, self.working_set.matrix, self.working_set.stride, aim,
            not self.thorough, max_pivots,
        )
        gradient.update(self.working_set.dual, dual, self.working_set.n <= self.cache.capacity)
        if status == Status.FINISHED and not self.thorough:
            return Status.STALLED if self.in_core.steps > self.patience else status
        return status
