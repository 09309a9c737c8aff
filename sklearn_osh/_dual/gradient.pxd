cimport cython

from .._kernels.expansion cimport Expansion
from .._nogil cimport Buffer
from .problem cimport Dual


@cython.final
cdef class Gradient:
    cdef Expansion expansion
    cdef Buffer memory
    # The sources of the sum in hand, and its targets: their places and their kernel rows.
    cdef double* weights
    cdef int* source_places
    cdef int* source_rows
    cdef int* target_places
    cdef int* target_rows
    cdef int n_sources, n_targets

    cdef int prepare(self, Dual dual) except -1 nogil
    cdef int collect_moves(self, Dual part, Dual whole) except -1 nogil
    cdef int update(self, Dual part, Dual whole, bint cached) except -1 nogil
    cdef int rejoin(self, Dual part, Dual whole) except -1 nogil
    cdef int recompute(self, Dual dual) except -1 nogil
    cdef int recompute_all(self, Dual dual) except -1 nogil
    cdef int verify(self, Dual dual, double negligible, bint exact_margin) except -1 nogil
    cdef void lead_with_sources(self, Dual dual) noexcept nogil
    cdef int subtract_sum(self, Dual dual, bint everywhere, bint cached) except -1 nogil
    cdef void add_doubts(self, Dual dual, bint everywhere) noexcept nogil
