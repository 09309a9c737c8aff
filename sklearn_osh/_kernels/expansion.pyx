"""Weighted sums of kernel values at many targets, shared among threads."""

cimport cython
from libc.string cimport memset

from .._nogil cimport Buffer, Pulse
from .._simd.table cimport padded
from .cache cimport RowCache
from .tiler cimport Tiler

# A thread's share must take this many cycles to repay waking it.
cdef double CYCLES_PER_THREAD = 2e5


@cython.final
cdef class Expansion:
    """Computes sums with up to `n_threads` of a team, and tilers from `new_tiler()`.

    Threads take whole tiles of targets, so the result does not depend on how many there are.
    """

    def __init__(self, Tiler tiler, new_tiler, RowCache cache, team, n_threads, Pulse pulse):
        tiler.pulse = pulse
        self.tiler, self.tilers, self.new_tiler = tiler, [tiler], new_tiler
        self.cache, self.team, self.n_threads = cache, team, n_threads
        self.memory = Buffer()

    cdef const double* compute(
        self, const int* sources, const double* weights, int n_sources,
        const int* targets, int n_targets, bint cached,
    ) except NULL nogil:
        """Return the sum of weight * K(source, target) at each target, good until the next call.

        If `cached`, the targets are the cache's rows and the sum has been requested of it.
        """
        cdef int n_computed = self.cache.n_missing if cached else n_sources
        cdef double cycles = n_targets * (n_computed * self.tiler.cost + 0.2 * n_sources)
        cdef size_t size = (1 + self.tiler.has_relative_errors) * padded(n_targets) * sizeof(double)
        if self.tiler.collapses:
            n_computed, cycles = 0, 10 * n_targets * self.tiler.cost
        self.totals = <double*>self.memory.reserve(size)
        self.bulks = self.totals + padded(n_targets) if self.tiler.has_relative_errors else NULL
        memset(self.totals, 0, size)
        if n_sources == 0:
            return self.totals
        self.sources, self.weights, self.n_sources = sources, weights, n_sources
        self.targets, self.n_targets, self.cached = targets, n_targets, cached
        self.n_values += <double>n_computed * n_targets
        self.n_parts = <int>max(1.0, min(<double>self.n_threads, cycles / CYCLES_PER_THREAD))
        if self.n_parts == 1:
            self.compute_part(self.tiler, 0)
        else:
            with gil:
                while len(self.tilers) < self.n_parts:
                    self.tilers.append(self.new_tiler())
                    self.tilers[len(self.tilers) - 1].pulse = Pulse(self.team.checkpoint)
                self.team.map(self._run_part, range(self.n_parts))
        return self.totals

    def _run_part(self, int part):
        cdef Tiler tiler = self.tilers[part]
        with nogil:
            self.compute_part(tiler, part)

    cdef int compute_part(self, Tiler tiler, int part) except -1 nogil:
        cdef Py_ssize_t n_tiles = (self.n_targets + tiler.max_lanes - 1) // tiler.max_lanes
        cdef int start = n_tiles * part // self.n_parts * tiler.max_lanes
        cdef int stop = min(n_tiles * (part + 1) // self.n_parts * tiler.max_lanes, self.n_targets)
        if self.cached:
            return self.cache.expand(tiler, self.targets, start, stop, self.totals, self.bulks)
        return tiler.expand(
            self.sources, self.weights, self.n_sources,
            self.targets + start, stop - start, self.totals + start,
            self.bulks + start if self.bulks else NULL,
        )
