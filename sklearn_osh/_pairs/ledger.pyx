"""The coefficients and certificates of all pairs, which solvers on any thread read and write."""

import numpy as np

from .._dual.problem import CERTIFICATE

cimport cython
from libc.math cimport INFINITY

from .._dual.problem cimport Certificate, Dual


@cython.final
cdef class Ledger:
    """`ceilings` bounds each row's alpha. `coef` is where to start, and is overwritten."""

    def __init__(self, layout, ceilings, coef):
        self.layout, self.starts, self.n_classes = layout, layout.starts, len(layout.counts)
        self.bounds = self.ceilings = ceilings
        self.cells = self.coef = coef
        self.records = self.certificates = np.zeros(layout.n_pairs, dtype=CERTIFICATE)

    cdef int load(self, int a, int b, const double* sizes, Dual dual) except -1 nogil:
        """Make `dual` the problem of the pair a < b, at a feasible point."""
        cdef int n_first = self.starts[a + 1] - self.starts[a], place, row
        dual.resize(n_first + self.starts[b + 1] - self.starts[b])
        for place in range(dual.n):
            if place < n_first:
                row = self.starts[a] + place
                dual.coef[place] = self.cells[b - 1, row]
                dual.lower[place], dual.upper[place] = 0, self.bounds[row]
            else:
                row = self.starts[b] + place - n_first
                dual.coef[place] = self.cells[a, row]
                dual.lower[place], dual.upper[place] = -self.bounds[row], 0
            dual.rows[place], dual.size[place], dual.doubt[place] = row, sizes[row], 0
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
