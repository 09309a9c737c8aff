cimport cython

from .._kernels.cache cimport RowCache
from .._kernels.crew cimport Chore, Crew
from .._nogil cimport Buffer
from .problem cimport Dual, Survey

cdef struct Candidate:
    double score
    int place


@cython.final
cdef class WorkingSet(Chore):
    cdef Dual dual
    cdef RowCache cache
    cdef Buffer memory, heap_memory, matrix_memory, spare_memory
    cdef double* matrix
    cdef Py_ssize_t stride
    cdef int n, hand, n_fresh, n_missing
    # For each row of the whole problem: its slot here or -1, and whether it is chosen this round.
    cdef int* slots
    cdef int* chosen
    # For each slot: its row's place in the whole problem, and whether it joins this round.
    cdef int* places
    cdef int* is_fresh
    # The rows that join. The first `n_missing` are not fetched from the cache.
    cdef int* fresh
    cdef int* fresh_rows
    cdef readonly double n_values

    cdef int reset(self, int n_rows) except -1 nogil
    cdef int renew(
        self, Dual whole, Survey survey, int n_violators, int max_free, Crew crew
    ) except -1 nogil
    cdef void keep_free_rows(self, Dual whole, int wanted) noexcept nogil
    cdef int choose_violators(self, Dual whole, Survey survey, int wanted) except -1 nogil
    cdef void choose(self, int place) noexcept nogil
    cdef void seat_fresh_rows(self) noexcept nogil
    cdef int widen(self, int n_filled) except -1 nogil
    cdef int fill_matrix(self, Crew crew) except -1 nogil
    cdef void mirror(self, int start, int stop) noexcept nogil
