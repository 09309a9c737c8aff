"""The coefficients and certificates of all pairs, which solvers on any thread read and write."""

import numpy as np

from .._dual.problem import CERTIFICATE

cimport cython
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t
from libc.string cimport memset

from .._dual.problem cimport Certificate, Dual

# An answer with this share of its alphas at C says little of one whose C is so many times larger.
cdef double MOSTLY_BOUNDED = 0.85, MUCH_WIDER = 3


@cython.final
cdef class Ledger:
    """The answers for one C: `ceilings` bounds each row's alpha. `coef` is also where to start.

    A search chains a `later` ledger for its next larger C, so that a pair is solved for every C
    while its kernel values are at hand.
    """

    def __init__(self, layout, ceilings, Ledger later):
        self.layout, self.starts, self.n_classes = layout, layout.starts, len(layout.counts)
        self.bounds = self.ceilings = ceilings
        self.cells = self.coef = np.zeros((self.n_classes - 1, len(ceilings)))
        self.records = self.certificates = np.zeros(layout.n_pairs, dtype=CERTIFICATE)
        self.later = later

    cdef int load(self, int a, int b, const double* sizes, Dual dual) except -1 nogil:
        """Make `dual` the problem of the pair a < b, at a feasible point."""
        cdef int n_first = self.starts[a + 1] - self.starts[a], place, row
        cdef int n = n_first + self.starts[b + 1] - self.starts[b]
        cdef bint is_resumed = dual.n == n
        cdef double coef
        dual.resize(n)
        for place in range(n):
            if place < n_first:
                row = self.starts[a] + place
                coef = self.cells[b - 1, row]
                dual.lower[place], dual.upper[place] = 0, self.bounds[row]
            else:
                row = self.starts[b] + place - n_first
                coef = self.cells[a, row]
                dual.lower[place], dual.upper[place] = -self.bounds[row], 0
            is_resumed = is_resumed and dual.rows[place] == row and dual.coef[place] == coef
            dual.rows[place], dual.size[place], dual.coef[place] = row, sizes[row], coef
        if not is_resumed:
            memset(dual.doubt, 0, n * sizeof(double))
        dual.is_resumed = is_resumed
        dual.hard_margin = dual.upper[0] == INFINITY
        dual.make_feasible()
        return 0

    cdef void store(self, int a, int b, Dual dual, Certificate certificate) noexcept nogil:
        cdef Certificate* record = &self.records[pair_number(a, b, self.n_classes)]
        cdef int place
        for place in range(dual.n):
            self.cells[b - 1 if dual.upper[place] > 0 else a, dual.rows[place]] = dual.coef[place]
        certificate.steps += record.steps
        record[0] = certificate

    cpdef bint hand_on(self, int a, int b) noexcept nogil:
        """Give the later ledger a pair's answer as its start; return whether it needs no solving.

        That is so if no alpha has reached C, for then a larger C changes nothing.
        """
        cdef int64_t pair = pair_number(a, b, self.n_classes)
        cdef int n_support = 0, n_bounded = 0, n_cramped = 0, side, own, line, row
        cdef double alpha
        for side in range(2):
            own, line = b if side else a, a if side else b - 1
            for row in range(self.starts[own], self.starts[own + 1]):
                alpha = fabs(self.cells[line, row])
                n_support += alpha > 0
                n_bounded += alpha == self.bounds[row]
                n_cramped += alpha == self.bounds[row] <= self.later.bounds[row] / MUCH_WIDER
        if n_cramped > MOSTLY_BOUNDED * n_support:
            return False
        for side in range(2):
            own, line = b if side else a, a if side else b - 1
            for row in range(self.starts[own], self.starts[own + 1]):
                self.later.cells[line, row] = self.cells[line, row]
        if n_bounded or not self.records[pair].steps:  # a warm start has no certificates
            return False
        self.later.records[pair] = self.records[pair]
        return True

    def hand_all_on(self):
        cdef int a, b
        for a in range(self.n_classes):
            for b in range(a + 1, self.n_classes):
                self.hand_on(a, b)
