"""Weighted sums of kernel values at many targets, shared among threads."""

cimport cython
from libc.string cimport memcmp, memset

from .._nogil cimport Buffer
from .._simd.dispatch cimport loops
from .._simd.table cimport LANE_STEP, padded
from .cache cimport RowCache
from .crew cimport Chore, Crew, count_tiles, part_start
from .tiler cimport Tiler

# Mutual sums are gathered in up to this many strands, whatever the number of threads.
cdef int STRANDS = 32


@cython.final
cdef class Expansion(Chore):
    def __init__(self, Crew crew, RowCache cache):
        self.crew, self.tiler, self.cache, self.memory = crew, crew.tiler, cache, Buffer()

    cdef const double* compute(
        self, const int* sources, const double* weights, int n_sources,
        const int* targets, int n_targets, bint cached,
    ) except NULL nogil:
        """Return the sum of weight * K(source, target) at each target, good until the next call.

        If `cached`, the targets are the cache's rows and the sum has been requested of it. If the
        targets begin with the sources, and the tiler `is_mutual`, those cost half.
        """
        cdef double n_values = <double>n_targets * (self.cache.n_missing if cached else n_sources)
        cdef double cycles
        cdef int strand
        self.sources, self.weights, self.n_sources = sources, weights, n_sources
        self.targets, self.n_targets, self.cached = targets, n_targets, cached
        self.clear_totals()
        if n_sources == 0:
            return self.totals
        n_values -= <double>self.n_mutual * self.n_mutual / 2
        cycles = n_values * self.tiler.cost + 0.2 * n_sources * n_targets
        if self.tiler.collapses:
            n_values, cycles = 0, 10 * n_targets * self.tiler.cost
        self.n_values += n_values
        self.crew.run(self, cycles)
        for strand in range(self.n_strands):
            loops.add_scaled(1, self.strand(strand), self.totals, self.n_mutual)
        return self.totals

    cdef int clear_totals(self) except -1 nogil:
        """Decide which sums are mutual, and make room for all."""
        cdef size_t width = padded(self.n_targets) + LANE_STEP, size
        cdef bint is_mutual = (
            self.tiler.is_mutual and not self.cached and self.n_sources <= self.n_targets
            and memcmp(self.sources, self.targets, self.n_sources * sizeof(int)) == 0
        )
        self.n_mutual = self.n_sources if is_mutual else 0
        self.n_strands = min(count_tiles(self.tiler, self.n_mutual), STRANDS)
        size = (2 * width + <size_t>self.n_strands * padded(self.n_mutual)) * sizeof(double)
        self.totals = <double*>memset(self.memory.reserve(size), 0, size)
        self.bulks = self.totals + width if self.tiler.has_relative_errors else NULL
        self.strands = self.totals + 2 * width
        return 0

    cdef inline double* strand(self, Py_ssize_t number) noexcept nogil:
        return self.strands + number * padded(self.n_mutual)

    cdef int do_part(self, Tiler tiler, int part, int n_parts) except -1 nogil:
        cdef int n_others = self.n_targets - self.n_mutual
        cdef int start = self.n_mutual + part_start(tiler, n_others, part, n_parts)
        cdef int stop = self.n_mutual + part_start(tiler, n_others, part + 1, n_parts)
        cdef int number, first
        for number in range(count_tiles(tiler, self.n_mutual)):
            first = number * tiler.max_lanes
            if number % STRANDS % n_parts == part:
                tiler.expand_mutually(
                    self.sources + first, self.weights + first, self.n_mutual - first,
                    self.strand(number % STRANDS) + first,
                )
        if self.cached:
            return self.cache.expand(tiler, self.targets, start, stop, self.totals, self.bulks)
        return tiler.expand(
            self.sources, self.weights, self.n_sources,
            self.targets + start, stop - start, self.totals + start,
            self.bulks + start if self.bulks else NULL,
        )
