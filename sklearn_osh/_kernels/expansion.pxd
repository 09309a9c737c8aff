cimport cython

from .._nogil cimport Buffer
from .cache cimport RowCache
from .tiler cimport Tiler


@cython.final
cdef class Expansion:
    cdef Tiler tiler
    cdef object new_tiler, team
    cdef list tilers
    cdef int n_threads
    cdef Buffer memory
    # The sum in hand.
    cdef RowCache cache
    cdef bint cached
    cdef const int* sources
    cdef const double* weights
    cdef const int* targets
    cdef int n_sources, n_targets, n_parts
    cdef double* totals
    # Each target's sum of |weight| * K if the tiler has relative errors, or else NULL.
    cdef double* bulks
    # How many kernel values have been computed for sums.
    cdef readonly double n_values

    cdef const double* compute(
        self, const int* sources, const double* weights, int n_sources,
        const int* targets, int n_targets, bint cached,
    ) except NULL nogil
    cdef int compute_part(self, Tiler tiler, int part) except -1 nogil
