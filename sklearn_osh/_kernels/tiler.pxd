from .._nogil cimport Buffer, Pulse
from .._simd.table cimport TileLoops

cdef struct Tile:
    # `height` rows from the source `top` on, each with `count` values from the target `left` on,
    # padded to `width`.
    const char* values
    int top, height, left, count, width
    # The sweep that it is part of.
    const int* sources
    const int* targets
    int n_sources, n_targets
    bint is_turned


cdef class Tiler:
    cdef const TileLoops* loops
    cdef public Pulse pulse
    # The most lanes and sources that a tile may have, and the cycles that one value takes.
    cdef readonly int max_lanes, max_height
    cdef readonly double cost
    # Fewer sources than this are quicker to lay out as lanes than their targets are.
    cdef int few_sources
    # Whether `expand` is so much cheaper than its kernel values that none is worth storing.
    cdef bint collapses
    # Whether the matrix is symmetric and float64, so that a value may serve both its rows.
    cdef readonly bint is_mutual
    # Whether a value's error is at most its bound times the value itself, which is from 0 to 1.
    cdef bint has_relative_errors
    cdef const double[::1] source_sizes, source_errors, target_sizes, target_errors
    # The loaded targets, and their count padded to whole vectors.
    cdef const int* lanes
    cdef int n_lanes, width
    cdef Buffer tile_memory, turned_memory

    cdef int load(self, const int* targets, int count) except -1 nogil
    cdef int fill(self, const int* sources, int count, void* tile) except -1 nogil
    cdef Tile sweep(
        self, const int* sources, int n_sources, const int* targets, int n_targets, bint may_turn
    ) noexcept nogil
    cdef bint advance(self, Tile* tile) except -1 nogil
    cdef int fill_turned(self, Tile* tile) except -1 nogil
    cdef const char* values_for(self, const int* sources, int count) except NULL nogil
    cdef int block(
        self, const int* sources, int n_sources, const int* targets, int n_targets,
        double* out, Py_ssize_t stride,
    ) except -1 nogil
    cdef int square(self, const int* rows, int n, double* out, Py_ssize_t stride) except -1 nogil
    cdef int expand(
        self, const int* sources, const double* weights, int n_sources,
        const int* targets, int n_targets, double* totals, double* bulks,
    ) except -1 nogil
    cdef int expand_mutually(
        self, const int* rows, const double* weights, int n, double* totals
    ) except -1 nogil
