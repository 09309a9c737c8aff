cimport cython
from libc.stdint cimport int64_t

from .._nogil cimport Buffer, Pulse
from .basis cimport Basis
from .problem cimport Dual

cdef enum Move:
    FULL
    BLOCKED
    STUCK

# The next driver or -1, and the largest infeasibility outside the basis and within it.
cdef struct Prices:
    int driver
    double worst, imbalance


@cython.final
cdef class Pivoting:
    cdef Basis basis
    cdef Buffer memory
    cdef Pulse pulse
    # A move by member and then by row, and the change in K coef that it makes.
    cdef double* direction
    cdef double* change
    cdef double curvature

    cdef int64_t run(
        self, Dual dual, const double* kernel, Py_ssize_t stride, double tolerance,
        int64_t max_steps,
    ) except -1 nogil
    cdef Prices price(self, Dual dual, int driver, double mass, double tolerance) noexcept nogil
    cdef Move drive(self, Dual dual, int driver) noexcept nogil
    cdef int start(self, Dual dual, const double* kernel, Py_ssize_t stride) except -1 nogil
    cdef void drop_bounded(self, Dual dual) noexcept nogil
    cdef double curvature_noise(self, Dual dual, int count) noexcept nogil
    cdef Move advance(self, Dual dual, int count) noexcept nogil
    cdef double along(self, const double* values, int count) noexcept nogil
    cdef void infer_change(self, Dual dual) noexcept nogil
