cimport cython

from .._nogil cimport Buffer
from .problem cimport Dual


@cython.final
cdef class Basis:
    cdef Buffer memory, factor_memory
    cdef const double* kernel
    cdef Py_ssize_t stride, factor_stride
    cdef int n
    # The members, of which the first is the reference, and whether each row is one.
    cdef int* members
    cdef int* contains
    # Each row's number in the whole kernel matrix: now, and when it became a member.
    cdef const int* rows
    cdef int* rows_then
    cdef double* factor
    cdef double* coordinates

    cdef int attach(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil
    cdef void clear(self) noexcept nogil
    cdef void balance(self, const double* gradient, double* direction) noexcept nogil
    cdef double offset(self, int row, double* direction) noexcept nogil
    cdef void add(self, int row, double curvature) noexcept nogil
    cdef void remove(self, int place) noexcept nogil
    cdef void solve_back(self, double* direction) noexcept nogil
    cdef void solve(self, char* how, double* vector) noexcept nogil
