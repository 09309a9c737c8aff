cimport cython

from .._nogil cimport Buffer
from .cache cimport RowCache
from .crew cimport Chore, Crew
from .tiler cimport Tiler


@cython.final
cdef class Expansion(Chore):
    cdef Crew crew
    cdef Tiler tiler
    cdef Buffer memory
    # The sum in hand.
    cdef RowCache cache
    cdef bint cached
    cdef const int* sources
    cdef const double* weights
    cdef const int* targets
    cdef int n_sources, n_targets
    cdef double* totals
    # Each target's sum of |weight| * K if the tiler has relative errors, or else NULL.
    cdef double* bulks
    # How many targets, at the front, are the sources themselves; and each strand's sums for them.
    cdef int n_mutual, n_strands
    cdef double* strands
    # How many kernel values have been computed for sums.
    cdef readonly double n_values

    cdef const double* compute(
        self, const int* sources, const double* weights, int n_sources,
        const int* targets, int n_targets, bint cached,
    ) except NULL nogil
    cdef int clear_totals(self) except -1 nogil
    cdef double* strand(self, Py_ssize_t number) noexcept nogil
