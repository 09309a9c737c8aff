cimport cython

from .tiler cimport Tiler


cdef class Chore:
    cdef int do_part(self, Tiler tiler, int part, int n_parts) except -1 nogil


@cython.final
cdef class Crew:
    cdef Tiler tiler
    cdef object new_tiler, team
    cdef list tilers
    cdef int n_threads

    cdef int run(self, Chore chore, double cycles) except -1 nogil
    cdef int run_on_threads(self, Chore chore, int n_parts) except -1 with gil


cdef inline int count_tiles(Tiler tiler, int n_targets) noexcept nogil:
    return (n_targets + tiler.max_lanes - 1) // tiler.max_lanes


cdef inline int part_start(Tiler tiler, int n_targets, int part, int n_parts) noexcept nogil:
    """Cut targets between tiles, so that no value depends on how many parts there are."""
    cdef Py_ssize_t n_tiles = count_tiles(tiler, n_targets)
    return min(n_tiles * part // n_parts * tiler.max_lanes, n_targets)
