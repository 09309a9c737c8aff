cimport cython
from libc.stdint cimport int64_t

from .._nogil cimport Buffer, Pulse
from .pivoting cimport Pivoting
from .problem cimport Certificate, Dual, Settings, Status


@cython.final
cdef class InCore:
    cdef Settings settings
    cdef Pivoting pivoting
    cdef Pulse pulse
    cdef Buffer scratch
    cdef int64_t steps, max_steps, basis_age
    # Whether SMO has been given up on, for this pair.
    cdef bint pivots

    cdef void begin(self, Settings settings, int n) noexcept nogil
    cdef void renew_basis(self) noexcept nogil
    cdef int improve(
        self, Dual dual, const double* kernel, Py_ssize_t stride, double tolerance,
        bint stop_on_stall, int64_t max_pivots,
    ) except -1 nogil
    cdef int pivot(
        self, Dual dual, const double* kernel, Py_ssize_t stride, double tolerance,
        int64_t max_pivots,
    ) except -1 nogil
    cdef int solve(
        self, Dual dual, const double* kernel, Py_ssize_t stride, Certificate* certificate
    ) except -1 nogil
    cdef int refresh(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil
