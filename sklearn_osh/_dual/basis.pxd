cimport cython

from .._nogil cimport Buffer, Pulse
from .problem cimport Dual


@cython.final
cdef class Basis:
    cdef Buffer memory, factor_memory
    cdef Pulse pulse
    cdef const double* kernel
    cdef Py_ssize_t stride, factor_stride
    cdef int n, n_rows
    # The `n` members, of which the first is the reference, then the outsiders; and the inverse.
    cdef int* order
    cdef int* places
    # Each row's number in the whole kernel matrix: now, and in the last problem.
    cdef const int* rows
    cdef int* rows_then
    # 0, 1, 2, ..., with which `add_rows` picks every axis.
    cdef int* numbers
    cdef double* factor
    cdef double* heights
    cdef double* overlaps
    cdef double* coordinates

    cdef int attach(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil
    cdef void clear(self) noexcept nogil
    cdef bint find_members(self) noexcept nogil
    cdef void list_outsiders(self) noexcept nogil
    cdef int project_outsiders(self) except -1 nogil
    cdef int begin_with(self, int row) except -1 nogil
    cdef void balance(self, const double* gradient, double* direction) noexcept nogil
    cdef double offset(self, int row, double* direction) noexcept nogil
    cdef void add(self, double curvature) noexcept nogil
    cdef void remove(self, int place) noexcept nogil
    cdef void change_reference(self) noexcept nogil
    cdef void rotate(self, int k) noexcept nogil
    cdef void solve_back(self, double* direction) noexcept nogil
    cdef void change_heights(self, int k, double sign) noexcept nogil
    cdef void read_hessian(self, int row, double* out) noexcept nogil
    cdef inline double hessian(self, int row, int other) noexcept nogil
    cdef inline double* axis(self, int k) noexcept nogil
    cdef inline void swap(self, int one, int other) noexcept nogil
