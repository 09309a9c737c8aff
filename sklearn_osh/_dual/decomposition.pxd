cimport cython
from libc.stdint cimport int64_t

from .._kernels.cache cimport RowCache
from .._kernels.tiler cimport Tiler
from .._nogil cimport Buffer, Pulse
from .gradient cimport Gradient
from .in_core cimport InCore
from .problem cimport Certificate, Dual, Settings, Survey
from .working_set cimport WorkingSet


@cython.final
cdef class Level:
    cdef Dual dual
    cdef Level shrunk

    cdef int shrink_to(self, const int* places, int n) except -1 nogil


@cython.final
cdef class Decomposition:
    cdef Level top
    cdef Gradient exact, rough
    cdef WorkingSet working_set
    cdef InCore in_core
    cdef RowCache cache
    cdef Pulse pulse
    cdef Buffer keepers
    cdef double tol
    cdef int64_t patience
    cdef int most_free, short_row
    # Whether the pair has stalled, and so gets exact values, all its free rows, and pivoting.
    cdef bint thorough
    # Whether the rows in hand are a crowd, whose progress says nothing of the pair's.
    cdef bint is_probing

    cdef int solve(self, Settings settings, Certificate* certificate) except -1 nogil
    cdef int rough_descent(self) except -1 nogil
    cdef int probe_crowds(self) except -1 nogil
    cdef int solve_crowd(self, int centre, int size) except -1 nogil
    cdef int descend(self, Level level, Gradient gradient, double outer_mass) except -1 nogil
    cdef void report(self, Level level, double violation, double target) noexcept nogil
    cdef double target(self, Dual dual, Survey survey, double mass, bint rough) noexcept nogil
    cdef int enter(self, Dual dual, Tiler tiler) except -1 nogil
    cdef bint shrink(self, Level level, Survey survey) except -1 nogil
    cdef int count_violators(self, int n, int n_free) noexcept nogil
    cdef int play_round(
        self, Dual dual, Survey survey, double target, Gradient gradient
    ) except -1 nogil
