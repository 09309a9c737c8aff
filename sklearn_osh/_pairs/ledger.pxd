cimport cython
from libc.stdint cimport int64_t

from .._dual.problem cimport Certificate, Dual


@cython.final
cdef class Ledger:
    cdef readonly object layout, coef, ceilings, certificates
    cdef public Ledger later
    cdef const int[::1] starts
    cdef const double[::1] bounds
    cdef double[:, ::1] cells
    cdef Certificate[::1] records
    cdef int n_classes

    cdef int load(self, int a, int b, const double* sizes, Dual dual) except -1 nogil
    cdef void store(self, int a, int b, Dual dual, Certificate certificate) noexcept nogil
    cpdef bint hand_on(self, int a, int b) noexcept nogil


cdef inline int64_t pair_number(int64_t a, int64_t b, int64_t n_classes) noexcept nogil:
    return a * (2 * n_classes - a - 3) // 2 + b - 1
