cimport cython
from libc.stdint cimport int64_t

from .._nogil cimport Buffer, Pulse
from .basis cimport Basis
from .problem cimport Dual

cdef enum Move:
    FULL
    BLOCKED
    STUCK


@cython.final
cdef class Pivoting:
    cdef Basis basis
    cdef Buffer memory
    cdef Pulse pulse
    # A move by member and then by row, and the change in K coef that it makes.
    cdef double* direction
    cdef double* spread
    cdef double* change
    cdef double curvature

    cdef int64_t run(
        self, Dual dual, const double* kernel, Py_ssize_t stride, double tolerance,
        int64_t max_steps,
    ) except -1 nogil
    cdef int start(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil
    cdef void drop_bounded(self, Dual dual) noexcept nogil
    cdef double curvature_noise(self, Dual dual, int count) noexcept nogil
    cdef Move advance(self, Dual dual, int count) noexcept nogil
    cdef double along(self, const double* values, int count) noexcept nogil
    cdef void measure_outside(self, Dual dual, int count) noexcept nogil
