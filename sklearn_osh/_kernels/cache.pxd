cimport cython
from libc.stdint cimport int64_t

from .._nogil cimport Buffer
from .tiler cimport Tiler


@cython.final
cdef class RowCache:
    cdef size_t budget, allocated
    cdef object storage
    cdef char* values
    cdef Py_ssize_t stride
    cdef int capacity, n_used, hand
    cdef bint overflowed
    cdef int64_t clock
    cdef Buffer tables, requests
    # Each row's slot or -1, and each slot's row and last use.
    cdef int* slots
    cdef int* owners
    cdef int64_t* last_used
    # The request in hand: first the sources to compute, then those to read.
    cdef int n_missing, n_requested
    cdef int* request_rows
    cdef int* request_slots
    cdef double* request_weights

    cdef bint holds(self, int n_sources, int n_rows, int itemsize) noexcept nogil
    cdef int reset(self, int n_rows, int itemsize) except -1 nogil
    cdef int request(
        self, const int* rows, const int* positions, const double* weights, int count
    ) except -1 nogil
    cdef int allocate(self, size_t size) except -1 with gil
    cdef int evict(self) noexcept nogil
    cdef void read(
        self, int position, const int* positions, int count, int itemsize, double* out
    ) noexcept nogil
    cdef int expand(
        self, Tiler tiler, const int* rows, int start, int stop, double* totals, double* bulks
    ) except -1 nogil
