# SplitMix64 (Steele, Lea and Flood 2014). Its whole state is one word, so every image can have a
# stream of its own, which NumPy's generators take longer to start than to fill a small image.

from libc.stdint cimport int64_t, uint64_t


cdef inline uint64_t scramble(uint64_t word) noexcept nogil:
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9ULL
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBULL
    return word ^ (word >> 31)


cdef inline uint64_t draw_bits(uint64_t* stream) noexcept nogil:
    stream[0] += 0x9E3779B97F4A7C15ULL
    return scramble(stream[0])


cdef inline double as_fraction(uint64_t bits) noexcept nogil:
    """Return a number in [0, 1) from the top 53 bits."""
    return <int64_t>(bits >> 11) * (1.0 / 9007199254740992.0)


cdef inline double draw_between(uint64_t* stream, double low, double high) noexcept nogil:
    return low + (high - low) * as_fraction(draw_bits(stream))


cdef inline Py_ssize_t draw_below(uint64_t* stream, Py_ssize_t count) noexcept nogil:
    return <Py_ssize_t>(as_fraction(draw_bits(stream)) * count)
