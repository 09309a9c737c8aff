"""A seed for each image, made from its values, so that batching does not change its fate."""

import numpy as np

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from .._simd.dispatch cimport loops
from .._simd.table cimport HASH_LANES, TileLoops, bits_of
from .chance cimport draw_bits, scramble
from .pixels cimport pixel

cdef enum:
    LANES = HASH_LANES  # chains of multiplications that the processor can overlap
    CHUNK = 8 * LANES  # as bytes, so many values make one word for each lane

# Adding this leaves the nearest integer in a double's low bits. Unlike a cast, it vectorises.
cdef double ROUNDER = 2.0**52


def hash_images(const pixel[:, :, :, ::1] images, uint64_t seed, uint64_t[::1] hashes):
    """Hash each image's values, alike in any dtype, and return whether all are finite."""
    cdef Py_ssize_t size = images.shape[1] * images.shape[2] * images.shape[3], image
    cdef uint64_t[LANES] keys, lanes
    cdef bint are_finite = True
    cdef int lane
    with nogil:
        for lane in range(LANES):
            keys[lane] = draw_bits(&seed)
        for image in range(images.shape[0]):
            memcpy(lanes, keys, sizeof(lanes))
            are_finite &= absorb_image(lanes, &images[image, 0, 0, 0], size)
            hashes[image] = 0
            for lane in range(LANES):
                hashes[image] += scramble(lanes[lane])
    return are_finite


def seeds_from(const uint64_t[::1] hashes):
    """Return each image's seed, from its hash and how many equal ones precede it."""
    cdef uint64_t[::1] seeds = np.empty(len(hashes), np.uint64)
    # An open-addressed table, at most half full, of the last image that had each hash.
    cdef Py_ssize_t[::1] last = np.full(2 << int(len(hashes)).bit_length(), -1, np.intp)
    cdef Py_ssize_t mask = last.shape[0] - 1, image, slot, earlier
    for image in range(hashes.shape[0]):
        slot = hashes[image] & mask
        while last[slot] >= 0 and hashes[last[slot]] != hashes[image]:
            slot = (slot + 1) & mask
        earlier, last[slot] = last[slot], image
        seeds[image] = hashes[image] if earlier < 0 else scramble(seeds[earlier] + 1)
    return np.asarray(seeds)


cdef inline bint absorb_image(uint64_t* lanes, const pixel* values, Py_ssize_t size) noexcept nogil:
    """Absorb chunks as bytes while they can be, then a value to a word, padded with zeros."""
    cdef const TileLoops* own = &loops.single if pixel is float else &loops.double_
    cdef double[CHUNK] last
    cdef Py_ssize_t done = 0, whole = size - size % CHUNK, x
    cdef bint finite
    while done < whole and absorb_bytes(lanes, values + done):
        done += CHUNK
    # Bytes always reach the end of the whole chunks, so only floats go on.
    finite = done == whole or own.absorb(values + done, (whole - done) // LANES, lanes)
    if whole == size:
        return finite
    for x in range(CHUNK):
        last[x] = values[whole + x] if whole + x < size else 0
    return loops.double_.absorb(last, CHUNK // LANES, lanes) and finite


cdef inline bint absorb_bytes(uint64_t* lanes, const pixel* values) noexcept nogil:
    """Absorb a chunk eight values to a word, if all are integers from 0 to 255."""
    cdef uint64_t[LANES] words
    cdef uint64_t strays = 0
    cdef Py_ssize_t x, lane
    if sizeof(pixel) == 1:
        memcpy(words, values, CHUNK)
    else:
        if strays_from_byte(values[CHUNK // 2]):  # most chunks of fractions stop here
            return False
        for x in range(CHUNK):
            strays |= strays_from_byte(values[x])
            (<unsigned char*>words)[x] = <unsigned char>bits_of(<double>values[x] + ROUNDER)
        if strays:
            return False
    for lane in range(LANES):
        lanes[lane] = scramble(lanes[lane] ^ words[lane])
    return True


cdef inline uint64_t strays_from_byte(double value) noexcept nogil:
    """Return zero for an integer from 0 to 255, and other bits for any other value."""
    cdef double rounded = value + ROUNDER
    return <uint64_t>(bits_of(rounded) ^ bits_of(ROUNDER)) >> 8 | bits_of(rounded - ROUNDER - value)
