cimport cython

from .._nogil cimport Buffer


@cython.final
cdef class Basis:
    cdef Buffer memory, factor_memory
    cdef const double* kernel
    cdef Py_ssize_t stride, factor_stride
    cdef int n
    # The members, of which the first is the reference, and whether each row is one.
    cdef int* members
    cdef int* contains
    cdef double* factor
    cdef double* coordinates

    cdef int reset(self, const double* kernel, Py_ssize_t stride, int n_rows) except -1 nogil
    cdef void balance(self, const double* gradient, double* direction) noexcept nogil
    cdef double offset(self, int row, double* direction) noexcept nogil
    cdef void add(self, int row, double curvature) noexcept nogil
    cdef void remove(self, int place) noexcept nogil
    cdef void solve_forward(self) noexcept nogil
    cdef void solve_back(self, double* direction) noexcept nogil
