"""Work on one kernel matrix, shared among threads that each have a tiler."""

from functools import partial

cimport cython

from .._nogil cimport Pulse
from .tiler cimport Tiler

# A thread's share must take this many cycles to repay waking it.
cdef double CYCLES_PER_THREAD = 2e5


cdef class Chore:
    """Work that gives the same result in any number of parts."""

    cdef int do_part(self, Tiler tiler, int part, int n_parts) except -1 nogil:
        with gil:
            raise NotImplementedError


@cython.final
cdef class Crew:
    """Up to `n_threads` of a team. The first has `tiler`, and the others get a `new_tiler()`."""

    def __init__(self, Tiler tiler, new_tiler, team, n_threads, Pulse pulse):
        tiler.pulse = pulse
        self.tiler, self.tilers, self.new_tiler = tiler, [tiler], new_tiler
        self.team, self.n_threads = team, n_threads

    cdef int run(self, Chore chore, double cycles) except -1 nogil:
        """Do a chore of about so many cycles."""
        cdef int n_parts = <int>min(<double>self.n_threads, cycles / CYCLES_PER_THREAD)
        if n_parts <= 1:
            return chore.do_part(self.tiler, 0, 1)
        return self.run_on_threads(chore, n_parts)

    cdef int run_on_threads(self, Chore chore, int n_parts) except -1 with gil:
        cdef Tiler tiler
        while len(self.tilers) < n_parts:
            tiler = self.new_tiler()
            tiler.pulse = Pulse(self.team.checkpoint)
            self.tilers.append(tiler)
        self.team.map(partial(self._do_part, chore, n_parts), range(n_parts))
        return 0

    def _do_part(self, Chore chore, int n_parts, int part):
        cdef Tiler tiler = self.tilers[part]
        with nogil:
            chore.do_part(tiler, part, n_parts)
