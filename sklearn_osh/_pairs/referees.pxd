from .._nogil cimport Pulse

cdef enum:
    # Rules work through a batch in heats of this many samples, whose scores come out together.
    HEAT = 64


cdef class Referee:
    cdef public Pulse pulse
    cdef int n_classes, batch_size
    cdef const double[::1] intercepts
    # Whether an exact score has come out infinite or NaN.
    cdef bint overflowed

    cdef int seat(self, const int* samples, int count) except -1 nogil
    cdef double score(self, int seat, int a, int b) noexcept nogil
    cdef double doubt(self, int seat, int a, int b) noexcept nogil
