"""Keeping a large problem's gradient up to date, with a bound on the error of each entry.

Every sum of kernel values adds its worst-case rounding to the `doubt` of the rows that it touches.
A rough gradient is good enough for rows that stay clear of the margin by more than their doubt.
`verify` recomputes the others, so that exact values alone decide whether a point is optimal.
"""

cimport cython
from libc.math cimport fabs
from libc.string cimport memcpy

from .._kernels.expansion cimport Expansion
from .._nogil cimport Buffer
from .problem cimport Dual, Survey, label

# Up to this many support vectors, all are verified, which makes the margin exact at little cost.
cdef int FEW_SUPPORT_VECTORS = 1024
# A source's error is usual up to this many times their mean.
cdef double USUAL_ERROR = 1.25
# A bulk is made of rough values, which may be 2% too small. They are also zero in place of up to
# 2e-22, which UNDERFLOW times any row's error exceeds.
cdef double BULK_SLACK = 1.05, UNDERFLOW = 1e-12


@cython.final
cdef class Gradient:
    """Updates gradients with the sums of one `Expansion`, rough or exact."""

    def __init__(self, Expansion expansion):
        self.expansion, self.memory = expansion, Buffer()

    cdef int prepare(self, Dual dual) except -1 nogil:
        cdef Py_ssize_t n = dual.n + 1
        self.weights = <double*>self.memory.reserve(n * (sizeof(double) + 4 * sizeof(int)))
        self.source_places = <int*>(self.weights + n)
        self.source_rows = self.source_places + n
        self.target_places = self.source_places + 2 * n
        self.target_rows = self.source_places + 3 * n
        self.n_sources = self.n_targets = 0
        return 0

    cdef int collect_moves(self, Dual part, Dual whole) except -1 nogil:
        """Bring the coefficients of `part` back into `whole`; their changes become the sources."""
        cdef int row, place
        self.prepare(whole)
        for row in range(part.n):
            place = part.places[row]
            self.weights[self.n_sources] = part.coef[row] - whole.coef[place]
            self.source_places[self.n_sources] = place
            self.n_sources += part.coef[row] != whole.coef[place]
            whole.coef[place] = part.coef[row]
        return 0

    cdef int update(self, Dual part, Dual whole, bint cached) except -1 nogil:
        """Take in a working set's answer."""
        self.collect_moves(part, whole)
        return self.subtract_sum(whole, True, cached)

    cdef int rejoin(self, Dual part, Dual whole) except -1 nogil:
        """Take in a part that has kept its own gradient, and catch up on the other rows."""
        cdef int row = 0, place
        self.collect_moves(part, whole)
        for place in range(whole.n):
            if row < part.n and part.places[row] == place:
                whole.gradient[place], whole.doubt[place] = part.gradient[row], part.doubt[row]
                row += 1
            else:
                self.target_places[self.n_targets] = place
                self.n_targets += 1
        return self.subtract_sum(whole, False, False)

    cdef int recompute_all(self, Dual dual) except -1 nogil:
        cdef int place
        self.prepare(dual)
        for place in range(dual.n):
            self.target_places[place] = place
        self.n_targets = dual.n
        return self.recompute(dual)

    cdef int verify(self, Dual dual, double negligible, bint exact_margin) except -1 nogil:
        """Recompute each row that, for all its doubt allows, might bear on the certificate."""
        cdef double low, high, gradient, doubt, coef
        cdef bint few
        cdef Survey survey
        cdef int place, k
        self.prepare(dual)
        few = exact_margin and dual.list_support(self.source_places) <= FEW_SUPPORT_VECTORS
        while True:
            survey = dual.survey()
            low, high = min(survey.top, survey.bottom), max(survey.top, survey.bottom)
            self.n_targets = 0
            for place in range(dual.n):
                gradient, doubt, coef = dual.gradient[place], dual.doubt[place], dual.coef[place]
                self.target_places[self.n_targets] = place
                self.n_targets += (doubt > negligible) & (
                    (coef < dual.upper[place]) & (gradient + doubt >= low)
                    | (coef > dual.lower[place]) & (gradient - doubt <= high)
                    | few & (coef != 0)
                )
            if self.n_targets == 0:
                return 0
            self.recompute(dual)
            for k in range(self.n_targets):
                dual.doubt[self.target_places[k]] = 0

    cdef int recompute(self, Dual dual) except -1 nogil:
        """Compute the targets' gradients afresh."""
        cdef int k, place
        self.n_sources = dual.list_support(self.source_places)
        for k in range(self.n_sources):
            self.weights[k] = dual.coef[self.source_places[k]]
        if self.expansion.tiler.is_mutual:
            self.lead_with_sources(dual)
        for k in range(self.n_targets):
            place = self.target_places[k]
            dual.gradient[place], dual.doubt[place] = label(dual, place), 0
        return self.subtract_sum(dual, False, False)

    cdef void lead_with_sources(self, Dual dual) noexcept nogil:
        """If most sources are targets, make all of them the first targets, which costs less."""
        cdef int k, n_others = 0
        for k in range(self.n_targets):
            self.target_rows[n_others] = self.target_places[k]  # a spare list, until the sum
            n_others += dual.coef[self.target_places[k]] == 0
        if 2 * (self.n_targets - n_others) > self.n_sources:
            memcpy(self.target_places, self.source_places, self.n_sources * sizeof(int))
            memcpy(self.target_places + self.n_sources, self.target_rows, n_others * sizeof(int))
            self.n_targets = self.n_sources + n_others

    cdef int subtract_sum(self, Dual dual, bint everywhere, bint cached) except -1 nogil:
        """Take the sources' sum from the gradient at the targets, or at all rows."""
        cdef const double* totals
        cdef int k
        for k in range(self.n_sources):
            self.source_rows[k] = dual.rows[self.source_places[k]]
        if everywhere:
            self.n_targets = dual.n
        else:
            for k in range(self.n_targets):
                self.target_rows[k] = dual.rows[self.target_places[k]]
        if cached:
            self.expansion.cache.request(
                dual.rows, self.source_places, self.weights, self.n_sources
            )
        totals = self.expansion.compute(
            self.source_rows, self.weights, self.n_sources,
            dual.rows if everywhere else self.target_rows, self.n_targets, cached,
        )
        for k in range(self.n_targets):
            dual.gradient[k if everywhere else self.target_places[k]] -= totals[k]
        self.add_doubts(dual, everywhere)
        return 0

    cdef void add_doubts(self, Dual dual, bint everywhere) noexcept nogil:
        """Add a bound on the sum of |weight| * (error[source] + error[target]) * scale.

        The scale is the sizes or, if errors are relative, the kernel value. Then the sum's bulk
        multiplies the sources' errors up to a usual one, and any excess is counted in full.
        """
        cdef const double* errors = &self.expansion.tiler.source_errors[0]
        cdef const double* bulks = self.expansion.bulks
        cdef double mass = 0, error_mass = 0, usual = 0, excess = 0, bulk
        cdef int k, place
        for k in range(self.n_sources):
            mass += fabs(self.weights[k]) * dual.size[self.source_places[k]]
            error_mass += fabs(self.weights[k]) * errors[self.source_rows[k]]
        if bulks and mass:
            usual = USUAL_ERROR * error_mass / mass
        for k in range(self.n_sources):
            excess += fabs(self.weights[k]) * max(errors[self.source_rows[k]] - usual, 0.0)
        for k in range(self.n_targets):
            place = k if everywhere else self.target_places[k]
            bulk = BULK_SLACK * bulks[k] + UNDERFLOW * mass if bulks else mass
            dual.doubt[place] += (
                (errors[dual.rows[place]] + usual) * bulk + dual.size[place] * excess
            )
