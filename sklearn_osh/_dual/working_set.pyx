"""The rows that a round of decomposition optimises, and their kernel matrix.

The set keeps the free support vectors, which every round must adjust, and adds the rows that most
violate the KKT conditions. A row keeps its slot while it stays, so only newcomers need values.
"""

cimport cython
from libc.string cimport memcpy, memset

from .._kernels.cache cimport RowCache
from .._kernels.crew cimport Chore, Crew, part_start
from .._kernels.tiler cimport Tile, Tiler
from .._nogil cimport Buffer
from .._simd.table cimport LANE_STEP, padded
from .problem cimport Dual, Survey, is_free

# Newcomers whose kernel rows are mirrored together, from the first-level cache.
cdef int FRESH_AT_ONCE = 128
# Cycles to store a value in its row and its column.
cdef double SEATING_CYCLES = 3
# Picking a value out of a stored row pays if computing it takes this many cycles.
cdef double WORTH_FETCHING = 8

cdef enum:
    # Rows that a vector pass compares with the weakest violators so far.
    SIFTED_AT_ONCE = 128


cdef inline void replace_weakest(Candidate* heap, int size, double score, int place) noexcept nogil:
    """Put a candidate in place of the root of a min-heap."""
    cdef int node = 0, child = 1
    while child < size:
        child += child + 1 < size and heap[child + 1].score < heap[child].score
        if heap[child].score >= score:
            break
        heap[node] = heap[child]
        node, child = child, 2 * child + 1
    heap[node] = Candidate(score, place)


@cython.final
cdef class WorkingSet(Chore):
    def __init__(self, RowCache cache):
        self.dual, self.cache = Dual(), cache
        self.memory, self.heap_memory = Buffer(), Buffer()
        self.matrix_memory, self.spare_memory = Buffer(), Buffer()

    cdef int reset(self, int n_rows) except -1 nogil:
        """Empty the set, to serve a problem of `n_rows`."""
        self.slots = <int*>self.memory.reserve(6 * <size_t>n_rows * sizeof(int))
        self.chosen, self.places = self.slots + n_rows, self.slots + 2 * n_rows
        self.fresh, self.fresh_rows = self.slots + 3 * n_rows, self.slots + 4 * n_rows
        self.is_fresh = self.slots + 5 * n_rows
        memset(self.slots, -1, n_rows * sizeof(int))
        memset(self.chosen, 0, n_rows * sizeof(int))
        self.n = self.hand = 0
        return 0

    cdef int renew(
        self, Dual whole, Survey survey, int n_violators, int max_free, Crew crew
    ) except -1 nogil:
        """Choose this round's rows; make `dual` their problem and `matrix` their kernel."""
        cdef int slot, n_filled = self.n
        self.n_fresh = 0
        self.keep_free_rows(whole, min(survey.n_free, max_free))
        self.choose_violators(whole, survey, n_violators)
        self.seat_fresh_rows()
        for slot in range(self.n):
            self.chosen[self.places[slot]] = self.is_fresh[slot] = False
        self.dual.take(whole, self.places, self.n)
        if padded(self.n) > self.stride:
            self.widen(n_filled)
        return self.fill_matrix(crew)

    cdef void keep_free_rows(self, Dual whole, int wanted) noexcept nogil:
        """Choose `wanted` free rows: the latest members first, and then outsiders."""
        cdef int count = 0, k, place
        for k in range(self.n):
            place = self.places[(self.hand + self.n - 1 - k) % self.n]
            if count < wanted and is_free(whole, place):
                self.choose(place)
                count += 1
        place = 0
        while count < wanted and place < whole.n:
            if is_free(whole, place) and not self.chosen[place]:
                self.choose(place)
                count += 1
            place += 1

    cdef int choose_violators(self, Dual whole, Survey survey, int wanted) except -1 nogil:
        """Choose the rows that most want to rise and those that most want to fall, half each."""
        cdef int size = wanted // 2, start = 0, stop, k, place
        cdef Candidate* risers = <Candidate*>self.heap_memory.reserve(2 * size * sizeof(Candidate))
        cdef Candidate* fallers = risers + size
        cdef int[SIFTED_AT_ONCE] sifted
        cdef double gradient
        for k in range(size):
            risers[k], fallers[k] = Candidate(survey.bottom, -1), Candidate(-survey.top, -1)
        while start < whole.n:
            stop = min(start + SIFTED_AT_ONCE, whole.n)
            for k in range(whole.list_movers(start, stop, risers.score, -fallers.score, sifted)):
                place = sifted[k]
                gradient = whole.gradient[place]
                if self.chosen[place]:
                    continue
                if gradient > risers.score and whole.coef[place] < whole.upper[place]:
                    replace_weakest(risers, size, gradient, place)
                if -gradient > fallers.score and whole.coef[place] > whole.lower[place]:
                    replace_weakest(fallers, size, -gradient, place)
            start = stop
        for k in range(2 * size):
            if risers[k].place >= 0 and not self.chosen[risers[k].place]:
                self.choose(risers[k].place)
        return 0

    cdef inline void choose(self, int place) noexcept nogil:
        self.chosen[place] = True
        if self.slots[place] < 0:
            self.fresh[self.n_fresh] = place
            self.n_fresh += 1

    cdef void seat_fresh_rows(self) noexcept nogil:
        """Give newcomers the slots of rows that were not chosen, oldest first, or new slots."""
        cdef int k, slot, n_old = self.n, n_tried = 0
        for k in range(self.n_fresh):
            slot = self.n
            while n_tried < n_old and slot == self.n:
                if not self.chosen[self.places[self.hand]]:
                    slot = self.hand
                    self.slots[self.places[slot]] = -1
                self.hand = (self.hand + 1) % n_old
                n_tried += 1
            self.n += slot == self.n
            self.places[slot], self.slots[self.fresh[k]] = self.fresh[k], slot

    cdef int widen(self, int n_filled) except -1 nogil:
        """Move the matrix to a larger one, with room to grow."""
        cdef Py_ssize_t stride = padded(self.n + self.n // 8) | LANE_STEP, slot
        cdef double* saved = <double*>self.spare_memory.reserve(n_filled * self.stride * 8)
        memcpy(saved, self.matrix, n_filled * self.stride * 8)
        self.matrix = <double*>self.matrix_memory.reserve(stride * stride * 8)
        memset(self.matrix, 0, stride * stride * 8)
        for slot in range(n_filled):
            memcpy(self.matrix + slot * stride, saved + slot * self.stride, n_filled * 8)
        self.stride = stride
        return 0

    cdef int fill_matrix(self, Crew crew) except -1 nogil:
        """Give the newcomers their kernel values: from the cache if they are costly and held."""
        cdef bint fetches = self.cache.capacity and crew.tiler.cost >= WORTH_FETCHING
        cdef double row_cycles
        cdef int n_missing = 0, k, place
        # From here `fresh` lists their slots, and first those whose values must be computed.
        for k in range(self.n_fresh):
            place, self.fresh[k] = self.fresh[k], self.slots[self.fresh[k]]
            self.is_fresh[self.fresh[k]] = True
            if not fetches or self.cache.slots[place] < 0:
                self.fresh[k], self.fresh[n_missing] = self.fresh[n_missing], self.fresh[k]
                self.fresh_rows[n_missing] = self.dual.rows[self.slots[place]]
                n_missing += 1
        self.n_missing = n_missing
        self.n_values += <double>n_missing * self.n
        row_cycles = n_missing * crew.tiler.cost + self.n_fresh * SEATING_CYCLES
        return crew.run(self, self.n * row_cycles)

    cdef int do_part(self, Tiler tiler, int part, int n_parts) except -1 nogil:
        """Fill the newcomers' values against some of the slots."""
        cdef int start = part_start(tiler, self.n, part, n_parts), itemsize = tiler.loops.itemsize
        cdef int stop = part_start(tiler, self.n, part + 1, n_parts), k
        cdef Tile tile = tiler.sweep(
            self.fresh_rows, self.n_missing, self.dual.rows + start, stop - start, True
        )
        while tiler.advance(&tile):
            for k in range(tile.height):
                tiler.loops.widen(
                    tile.values + k * tile.width * itemsize, tile.count,
                    self.matrix + self.fresh[tile.top + k] * self.stride + start + tile.left,
                )
        for k in range(self.n_missing, self.n_fresh):
            self.cache.read(
                self.places[self.fresh[k]], self.places + start, stop - start, itemsize,
                self.matrix + self.fresh[k] * self.stride + start,
            )
        self.mirror(start, stop)
        return 0

    cdef void mirror(self, int start, int stop) noexcept nogil:
        """Copy the newcomers' values to the rows that stayed, among these slots."""
        cdef Py_ssize_t stride = self.stride
        cdef int top = 0, slot, k
        while top < self.n_fresh:
            for slot in range(start, stop):
                if self.is_fresh[slot]:
                    continue
                for k in range(top, min(top + FRESH_AT_ONCE, self.n_fresh)):
                    self.matrix[slot * stride + self.fresh[k]] = (
                        self.matrix[self.fresh[k] * stride + slot]
                    )
            top += FRESH_AT_ONCE
