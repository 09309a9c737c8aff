"""One thread's access to a kernel matrix: tiles, and the blocks and sums that are made of them."""

import numpy as np

from libc.string cimport memset

from .._nogil cimport Buffer, Pulse
from .._simd.dispatch cimport loops
from .._simd.table cimport MAX_LANES, padded

cdef int[MAX_LANES] IN_ORDER = list(range(MAX_LANES))
# Sources that meet all targets before the next ones start. More would fall out of the processor's
# cache, and fewer would have the lanes laid out too often.
cdef int SOURCES_AT_ONCE = 2048


cdef void transpose(
    const double* block, Py_ssize_t stride, int height, int width,
    double* out, Py_ssize_t out_stride,
) noexcept nogil:
    # Eight rows at a time, so that each cache line is written whole.
    cdef int row, column, top = 0
    while top + 8 <= height:
        for column in range(width):
            for row in range(8):
                out[column * out_stride + top + row] = block[(top + row) * stride + column]
        top += 8
    for row in range(top, height):
        for column in range(width):
            out[column * out_stride + row] = block[row * stride + column]


cdef class Tiler:
    """Subclasses say how to `fill` a tile; `sources` and `targets` carry sizes and errors."""

    def __init__(self, sources, targets, *, single, max_lanes, max_height, cost):
        self.loops = &loops.single if single else &loops.double_
        self.pulse = Pulse(lambda: None)
        self.max_lanes, self.max_height, self.cost = max_lanes, max_height, cost
        self.source_sizes, self.source_errors = sources.sizes, sources.errors
        self.target_sizes, self.target_errors = targets.sizes, targets.errors
        self.tile_memory = Buffer()

    cdef int load(self, const int* targets, int count) except -1 nogil:
        """Make these targets the lanes of the tiles to come."""
        self.lanes, self.n_lanes, self.width = targets, count, padded(count)
        return 0

    cdef int fill(self, const int* sources, int count, void* tile) except -1 nogil:
        """Write a row of `width` finite values for each source."""
        with gil:
            raise NotImplementedError

    cdef const char* tile(self, const int* sources, int count) except NULL nogil:
        """Return the values between these sources and the lanes, good until the next call."""
        cdef void* tile = self.tile_memory.reserve(count * self.width * self.loops.itemsize)
        self.fill(sources, count, tile)
        self.pulse.spend(self.cost * count * self.width)
        return <const char*>tile

    cdef int block(
        self, const int* sources, int n_sources, const int* targets, int n_targets,
        double* out, Py_ssize_t stride,
    ) except -1 nogil:
        """Write the kernel values as float64, a source to a row."""
        cdef const char* tile
        cdef int left = 0, top, height, r
        while left < n_targets:
            self.load(targets + left, min(self.max_lanes, n_targets - left))
            top = 0
            while top < n_sources:
                height = min(self.max_height, n_sources - top)
                tile = self.tile(sources + top, height)
                for r in range(height):
                    self.loops.widen(
                        tile + r * self.width * self.loops.itemsize, self.n_lanes,
                        out + (top + r) * stride + left,
                    )
                top += height
            left += self.n_lanes
        return 0

    cdef int square(self, const int* rows, int n, double* out, Py_ssize_t stride) except -1 nogil:
        """Write the block of some rows against themselves, computing about half of it."""
        cdef int left = 0, width, rest
        cdef double* corner
        while left < n:
            width, corner = min(self.max_lanes, n - left), out + left * stride + left
            self.block(rows + left, n - left, rows + left, width, corner, stride)
            rest = n - left - width
            transpose(corner + width * stride, stride, rest, width, corner + width, stride)
            left += width
        return 0

    cdef int expand(
        self, const int* sources, const double* weights, int n_sources,
        const int* targets, int n_targets, double* totals, double* bulks,
    ) except -1 nogil:
        """Add the sum of weight * K(source, target) to each total, and of |weight| * K to any bulk.

        Both have room for padding.
        """
        cdef int first = 0, stop, left, top, height
        while first < n_sources:
            left, stop = 0, min(first + SOURCES_AT_ONCE, n_sources)
            while left < n_targets:
                self.load(targets + left, min(self.max_lanes, n_targets - left))
                top = first
                while top < stop:
                    height = min(self.max_height, stop - top)
                    self.loops.accumulate(
                        weights + top, IN_ORDER, height, self.tile(sources + top, height),
                        self.width, self.width, totals + left, bulks + left if bulks else NULL,
                    )
                    top += height
                left += self.n_lanes
            first = stop
        return 0

    def values(self, const int[::1] sources, const int[::1] targets):
        """Return a block of kernel values, a source to a row."""
        result = np.empty((len(sources), len(targets)))
        cdef double[:, ::1] out = result
        if result.size:
            with nogil:
                self.block(
                    &sources[0], out.shape[0], &targets[0], out.shape[1], &out[0, 0], out.shape[1]
                )
        return result


cdef class TableTiler(Tiler):
    """Reads `table[source, target]` from a stored float64 matrix of any strides."""

    cdef const double[:, :] table
    cdef const int[::1] source_rows, target_rows

    def __init__(self, table, sources, targets):
        super().__init__(
            sources, targets, single=False, max_lanes=MAX_LANES, max_height=128, cost=3
        )
        self.table, self.source_rows, self.target_rows = table, sources.rows, targets.rows

    cdef int fill(self, const int* sources, int count, void* tile) except -1 nogil:
        cdef double* out = <double*>tile
        cdef int r, lane, row, column
        memset(tile, 0, count * self.width * sizeof(double))
        if self.table.strides[1] <= self.table.strides[0]:
            for r in range(count):
                row = self.source_rows[sources[r]]
                for lane in range(self.n_lanes):
                    out[r * self.width + lane] = self.table[row, self.target_rows[self.lanes[lane]]]
        else:
            for lane in range(self.n_lanes):
                column = self.target_rows[self.lanes[lane]]
                for r in range(count):
                    out[r * self.width + lane] = self.table[self.source_rows[sources[r]], column]
        return 0


cdef class CallableTiler(Tiler):
    """Asks Python for each tile: `evaluate(sources, targets)` returns a source to a row."""

    cdef object evaluate

    def __init__(self, evaluate, sources, targets):
        super().__init__(
            sources, targets, single=False, max_lanes=MAX_LANES, max_height=MAX_LANES, cost=100
        )
        self.evaluate = evaluate

    cdef int fill(self, const int* sources, int count, void* tile) except -1 nogil:
        with gil:
            out = np.asarray(<double[:count, :self.width]>tile)
            out[:, self.n_lanes:] = 0
            out[:, :self.n_lanes] = self.evaluate(
                np.array(<int[:count]>sources), np.array(<int[:self.n_lanes]>self.lanes)
            )
        return 0
