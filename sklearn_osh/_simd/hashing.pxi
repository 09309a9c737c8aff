# The inner loop of the hash that gives each image its seed.

cdef bint absorb(const real* values, Py_ssize_t n_steps, uint64_t* state) noexcept nogil:
    """Mix a value into each lane of the state, `n_steps` times; return whether all were finite."""
    cdef uint64_t[HASH_LANES] lanes
    cdef uint64_t word
    cdef Py_ssize_t step, lane, k
    cdef int finite = True
    memcpy(lanes, state, sizeof(lanes))
    for step in range(n_steps):
        for lane in range(HASH_LANES):
            # The sum makes -0.0 into 0.0.
            word = lanes[lane] ^ bits_of(<double>values[step * HASH_LANES + lane] + 0.0)
            # Products carry upwards only, and small integers differ in a double's top bits alone.
            lanes[lane] = (word << 32 | word >> 32) * 0xD6E8FEB86659FD93ULL
    memcpy(state, lanes, sizeof(lanes))
    for k in range(n_steps * HASH_LANES):
        finite &= values[k] - values[k] == 0
    return finite
