"""A bounded store of kernel rows, for sources whose coefficients move again and again."""

import numpy as np

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from .._nogil cimport Buffer
from .._simd.table cimport LANE_STEP, add_rows, padded
from .tiler cimport Tile, Tiler


cdef inline Py_ssize_t stride_for(int n_rows) noexcept nogil:
    # An odd number of steps, so that the same lane of each row does not map to one cache set.
    return padded(n_rows) | LANE_STEP


@cython.final
cdef class RowCache:
    """Holds kernel rows of one set of rows against itself, in at most `budget` bytes.

    One thread makes a `request`; then any number may `expand` it, each over its own targets.
    """

    def __init__(self, budget):
        self.budget = int(budget)
        self.tables, self.requests = Buffer(), Buffer()

    cdef bint holds(self, int n_sources, int n_rows, int itemsize) noexcept nogil:
        return <size_t>n_sources * stride_for(n_rows) * itemsize <= self.budget

    cdef int reset(self, int n_rows, int itemsize) except -1 nogil:
        """Forget everything, and make ready for a set of `n_rows`. With none, it is closed."""
        cdef size_t size
        cdef int row
        self.stride = stride_for(n_rows)
        self.capacity = min(<size_t>n_rows, self.budget // (self.stride * itemsize))
        self.n_used = self.hand = self.overflowed = 0
        self.last_used = <int64_t*>self.tables.reserve(n_rows * (8 + 2 * sizeof(int)))
        self.slots = <int*>(self.last_used + n_rows)
        self.owners = self.slots + n_rows
        for row in range(n_rows):
            self.slots[row] = -1
        size = self.capacity * self.stride * itemsize
        if size > self.allocated:
            self.allocate(size)
        return 0

    cdef int allocate(self, size_t size) except -1 with gil:
        # NumPy asks for huge pages, which are several times quicker to touch first.
        self.storage = None
        self.allocated = min(2 * size, self.budget)
        self.storage = np.empty(self.allocated + 64, dtype=np.uint8)
        self.values = <char*>((<size_t>self.storage.ctypes.data + 63) & ~(<size_t>63))
        return 0

    cdef int request(
        self, const int* rows, const int* positions, const double* weights, int count
    ) except -1 nogil:
        """Find or make a slot for each source, `rows[position]`. They must all fit at once."""
        cdef int k, place, position, last = count
        self.request_weights = <double*>self.requests.reserve(count * (8 + 2 * sizeof(int)))
        self.request_rows = <int*>(self.request_weights + count)
        self.request_slots = self.request_rows + count
        self.n_requested, self.n_missing = count, 0
        self.clock += 1
        for k in range(count):
            if self.slots[positions[k]] >= 0:
                self.last_used[self.slots[positions[k]]] = self.clock
        for k in range(count):
            position = positions[k]
            if self.slots[position] >= 0:
                place = last = last - 1
            else:
                place = self.n_missing
                self.n_missing += 1
                self.slots[position] = self.evict()
                self.owners[self.slots[position]] = position
                self.last_used[self.slots[position]] = self.clock
            self.request_rows[place], self.request_weights[place] = rows[position], weights[k]
            self.request_slots[place] = self.slots[position]
        return 0

    cdef int evict(self) noexcept nogil:
        """Return an unused slot, or else the next in turn that this request does not need."""
        if self.n_used < self.capacity:
            self.n_used += 1
            return self.n_used - 1
        self.overflowed = True
        while self.last_used[self.hand] == self.clock:
            self.hand = (self.hand + 1) % self.capacity
        self.slots[self.owners[self.hand]] = -1
        return self.hand

    cdef void read(
        self, int position, const int* positions, int count, int itemsize, double* out
    ) noexcept nogil:
        """Write some values of a row that is held."""
        cdef const char* row = self.values + self.slots[position] * self.stride * itemsize
        cdef int k
        for k in range(count):
            out[k] = (<float*>row)[positions[k]] if itemsize == 4 else (<double*>row)[positions[k]]

    cdef int expand(
        self, Tiler tiler, const int* rows, int start, int stop, double* totals, double* bulks
    ) except -1 nogil:
        """Add the requested sum to `totals[start:stop]`, first computing the missing rows there."""
        cdef Tile tile = tiler.sweep(
            self.request_rows, self.n_missing, rows + start, stop - start, True
        )
        cdef Py_ssize_t itemsize = tiler.loops.itemsize, place
        cdef int r
        while tiler.advance(&tile):
            for r in range(tile.height):
                place = self.request_slots[tile.top + r] * self.stride + start + tile.left
                memcpy(
                    self.values + place * itemsize, tile.values + r * tile.width * itemsize,
                    tile.width * itemsize,
                )
        add_rows(
            tiler.loops, self.values + start * itemsize, self.stride, stop - start,
            self.request_slots, self.request_weights, self.n_requested, totals + start,
            bulks + start if bulks else NULL,
        )
        return tiler.pulse.spend(<double>self.n_requested * (stop - start))
