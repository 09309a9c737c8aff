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


cdef class Tiler:
    """Subclasses say how to `fill` a tile; `sources` and `targets` carry sizes and errors."""

    def __init__(self, sources, targets, *, single, max_lanes, max_height, cost):
        self.loops = &loops.single if single else &loops.double_
        self.pulse = Pulse(lambda: None)
        self.max_lanes, self.max_height, self.cost = max_lanes, max_height, cost
        self.source_sizes, self.source_errors = sources.sizes, sources.errors
        self.target_sizes, self.target_errors = targets.sizes, targets.errors
        self.tile_memory, self.turned_memory = Buffer(), Buffer()

    cdef int load(self, const int* targets, int count) except -1 nogil:
        """Make these targets the lanes of the tiles to come."""
        self.lanes, self.n_lanes, self.width = targets, count, padded(count)
        return 0

    cdef int fill(self, const int* sources, int count, void* tile) except -1 nogil:
        """Write a row of `width` finite values for each source."""
        with gil:
            raise NotImplementedError

    cdef Tile sweep(
        self, const int* sources, int n_sources, const int* targets, int n_targets, bint may_turn
    ) noexcept nogil:
        """Return a tile from which `advance` visits all these values, each target's in order.

        Few sources take the lanes themselves, and their tiles are turned back. That may change
        the last bit, so `may_turn` must not depend on how the targets are shared among threads.
        """
        return Tile(
            NULL, 0, 0, 0, 0, 0, sources, targets, n_sources, n_targets,
            may_turn and n_sources < self.few_sources,
        )

    cdef bint advance(self, Tile* tile) except -1 nogil:
        """Move to the next tile of a sweep, or return False."""
        if tile.is_turned:
            tile.left += tile.count
            if tile.values == NULL or tile.left == tile.n_targets:
                tile.top, tile.left = tile.top + tile.height, 0
        else:
            tile.top += tile.height
            if tile.values == NULL or tile.top == tile.n_sources:
                tile.top, tile.left = 0, tile.left + tile.count
        if tile.top == tile.n_sources or tile.left == tile.n_targets:
            return False
        tile.height = min(self.max_height, tile.n_sources - tile.top)
        tile.count = min(self.max_lanes, tile.n_targets - tile.left)
        tile.width = padded(tile.count)
        if tile.is_turned:
            self.fill_turned(tile)
        else:
            if tile.top == 0:
                self.load(tile.targets + tile.left, tile.count)
            tile.values = self.values_for(tile.sources + tile.top, tile.height)
        return True

    cdef int fill_turned(self, Tile* tile) except -1 nogil:
        cdef size_t size = tile.height * tile.width * self.loops.itemsize
        cdef char* values = <char*>self.turned_memory.reserve(size)
        if tile.left == 0:
            self.load(tile.sources + tile.top, tile.height)
        if tile.count < tile.width:
            memset(values, 0, size)
        self.loops.transpose(
            self.values_for(tile.targets + tile.left, tile.count), self.width, tile.count,
            tile.height, values, tile.width,
        )
        tile.values = values
        return 0

    cdef const char* values_for(self, const int* sources, int count) except NULL nogil:
        """Return the values between these sources and the lanes, good until the next call."""
        cdef void* values = self.tile_memory.reserve(count * self.width * self.loops.itemsize)
        self.fill(sources, count, values)
        self.pulse.spend(self.cost * count * self.width)
        return <const char*>values

    cdef int block(
        self, const int* sources, int n_sources, const int* targets, int n_targets,
        double* out, Py_ssize_t stride,
    ) except -1 nogil:
        """Write the kernel values as float64, a source to a row."""
        cdef Tile tile = self.sweep(sources, n_sources, targets, n_targets, n_sources < n_targets)
        cdef int r
        while self.advance(&tile):
            for r in range(tile.height):
                self.loops.widen(
                    tile.values + r * tile.width * self.loops.itemsize, tile.count,
                    out + (tile.top + r) * stride + tile.left,
                )
        return 0

    cdef int square(self, const int* rows, int n, double* out, Py_ssize_t stride) except -1 nogil:
        """Write the block of some rows against themselves, computing about half of it."""
        cdef int left = 0, width, rest
        cdef double* corner
        while left < n:
            width, corner = min(self.max_lanes, n - left), out + left * stride + left
            self.block(rows + left, n - left, rows + left, width, corner, stride)
            rest = n - left - width
            loops.double_.transpose(
                corner + width * stride, stride, rest, width, corner + width, stride
            )
            left += width
        return 0

    cdef int expand(
        self, const int* sources, const double* weights, int n_sources,
        const int* targets, int n_targets, double* totals, double* bulks,
    ) except -1 nogil:
        """Add the sum of weight * K(source, target) to each total, and of |weight| * K to any bulk.

        Both have room for padding.
        """
        cdef int first = 0, count
        cdef Tile tile
        while first < n_sources:
            count = min(SOURCES_AT_ONCE, n_sources - first)
            tile = self.sweep(sources + first, count, targets, n_targets, True)
            while self.advance(&tile):
                self.loops.accumulate(
                    weights + first + tile.top, IN_ORDER, tile.height, tile.values, tile.width,
                    tile.width, totals + tile.left, bulks + tile.left if bulks else NULL,
                )
            first += count
        return 0

    cdef int expand_mutually(
        self, const int* rows, const double* weights, int n, double* totals
    ) except -1 nogil:
        """Compute one strip of a mutual tiler's matrix: all the rows against the first `max_lanes`.

        Each value is added, with the other row's weight, to the totals of both its rows.
        """
        cdef Tile tile = self.sweep(rows, n, rows, min(n, self.max_lanes), False)
        cdef const double* values
        cdef int r
        while self.advance(&tile):
            values = <const double*>tile.values
            self.loops.accumulate(
                weights + tile.top, IN_ORDER, tile.height, values, tile.width, tile.width,
                totals, NULL,
            )
            for r in range(max(tile.count - tile.top, 0), tile.height):
                totals[tile.top + r] += loops.dot(values + r * tile.width, weights, tile.count)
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
