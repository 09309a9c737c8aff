cimport cython


@cython.final
cdef class Buffer:
    cdef void* memory
    cdef size_t size

    cdef void* reserve(self, size_t size) except NULL nogil


@cython.final
cdef class Pulse:
    cdef object callback
    cdef double cycles
    cdef public double progress

    cdef int spend(self, double cycles) except -1 nogil
