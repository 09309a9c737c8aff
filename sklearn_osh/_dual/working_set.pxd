cimport cython

from .._kernels.cache cimport RowCache
from .._kernels.tiler cimport Tiler
from .._nogil cimport Buffer
from .problem cimport Dual, Survey

cdef struct Candidate:
    double score
    int place


@cython.final
cdef class WorkingSet:
    cdef Dual dual
    cdef Buffer memory, heap_memory, matrix_memory, block_memory
    cdef double* matrix
    cdef Py_ssize_t stride
    cdef int n, hand, n_fresh
    # For each row of the whole problem: its slot here or -1, and whether it is chosen this round.
    cdef int* slots
    cdef int* chosen
    # For each slot, its row's place in the whole problem. Then the rows that join this round.
    cdef int* places
    cdef int* fresh
    cdef int* fresh_rows
    cdef readonly double n_values

    cdef int reset(self, int n_rows) except -1 nogil
    cdef int renew(
        self, Dual whole, Survey survey, int n_violators, int max_free, Tiler tiler, RowCache cache
    ) except -1 nogil
    cdef void keep_free_rows(self, Dual whole, int wanted) noexcept nogil
    cdef int choose_violators(self, Dual whole, Survey survey, int wanted) except -1 nogil
    cdef void choose(self, int place) noexcept nogil
    cdef void seat_fresh_rows(self) noexcept nogil
    cdef int widen(self, int n_filled) except -1 nogil
    cdef int fill_matrix(self, Tiler tiler, RowCache cache) except -1 nogil
    cdef void seat_block(self, const double* block, const int* seats, int count) noexcept nogil
