"""What code that runs without the GIL needs: scratch memory, and a way to be interrupted."""

cimport cython
from libc.stdlib cimport free, malloc

cdef size_t CACHE_LINE = 64
# Some hundredths of a second: prompt for Ctrl-C, and rare enough not to contend for the GIL.
cdef double CYCLES_PER_BEAT = 5e7


@cython.final
cdef class Buffer:
    """Aligned memory that is reused from call to call, as first touching it is slow."""

    cdef void* reserve(self, size_t size) except NULL nogil:
        """Return at least `size` bytes. The contents last until a larger size is asked for."""
        if size > self.size or self.memory == NULL:
            free(self.memory)
            self.size = size + size // 4
            self.memory = malloc(self.size + CACHE_LINE)
            if self.memory == NULL:
                with gil:
                    raise MemoryError(f"Could not allocate {size} bytes.")
        return <void*>((<size_t>self.memory + CACHE_LINE) & ~(CACHE_LINE - 1))

    def __dealloc__(self):
        free(self.memory)


@cython.final
cdef class Pulse:
    """Calls `callback()` now and then from one thread's long computation.

    Running Python lets Ctrl-C in, and whatever the callback raises unwinds the computation. The
    computation may keep `progress`, from 0 to 1, for the callback to read.
    """

    def __init__(self, callback):
        self.callback = callback

    cdef int spend(self, double cycles) except -1 nogil:
        """Account for work done, by a rough count of processor cycles."""
        self.cycles += cycles
        if self.cycles > CYCLES_PER_BEAT:
            self.cycles = 0
            with gil:
                self.callback()
        return 0
