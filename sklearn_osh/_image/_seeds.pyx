"""A seed for each image, made from its values, so that batching does not change its fate."""

import numpy as np

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from .chance cimport draw_bits, scramble
from .pixels cimport pixel

cdef enum:
    LANES = 8  # chains of multiplications that the processor can overlap
    CHUNK = 8 * LANES  # values converted at a time; as bytes, they make one word for each lane

# Adding this leaves the nearest integer in a double's low bits. Unlike a cast, it vectorises.
cdef double ROUNDER = 2.0**52


def hash_images(const pixel[:, :, :, ::1] images, uint64_t seed, uint64_t[::1] out):
    """Write a hash of each image's values, the same whichever dtype holds them."""
    cdef Py_ssize_t size = images.shape[1] * images.shape[2] * images.shape[3], image
    cdef uint64_t[LANES] keys = [draw_bits(&seed) for _ in range(LANES)]
    with nogil:
        for image in range(images.shape[0]):
            out[image] = hash_values(&images[image, 0, 0, 0], size, keys)


cdef inline uint64_t hash_values(
    const pixel* values, Py_ssize_t size, const uint64_t* keys
) noexcept nogil:
    cdef uint64_t[LANES] lanes
    cdef uint64_t total = 0
    cdef Py_ssize_t done = 0, lane
    for lane in range(LANES):
        lanes[lane] = keys[lane]
    while done + CHUNK <= size and absorb_bytes(lanes, values + done):
        done += CHUNK
    while done + CHUNK <= size:
        absorb(lanes, values + done, CHUNK)
        done += CHUNK
    if done < size:
        absorb(lanes, values + done, size - done)
    for lane in range(LANES):
        total += scramble(lanes[lane])
    return total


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
    return (bits_of(rounded) ^ bits_of(ROUNDER)) >> 8 | bits_of(rounded - ROUNDER - value)


cdef inline uint64_t bits_of(double value) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits


cdef inline void absorb(uint64_t* lanes, const pixel* values, Py_ssize_t count) noexcept nogil:
    cdef double[CHUNK] doubles
    cdef uint64_t word
    cdef Py_ssize_t x, lane
    for x in range(count):
        doubles[x] = values[x] + <pixel>0  # the sum makes -0.0 into 0.0
    for x in range(count, CHUNK):
        doubles[x] = 0
    for x in range(CHUNK // LANES):
        for lane in range(LANES):
            word = bits_of(doubles[x * LANES + lane]) ^ lanes[lane]
            # Products carry upwards only, and small integers differ in a double's top bits alone.
            lanes[lane] = (word << 32 | word >> 32) * 0xD6E8FEB86659FD93ULL


def separate_repeats(const uint64_t[::1] hashes):
    """Return seeds that depend on each hash and on how many equal ones precede it."""
    # An open-addressed table, at most half full, of the last place where each hash was seen.
    cdef Py_ssize_t n_slots = 2 << int(hashes.shape[0]).bit_length(), image, slot
    cdef Py_ssize_t[::1] last = np.full(n_slots, -1, np.intp)
    result = np.empty(hashes.shape[0], np.uint64)
    cdef uint64_t[::1] seeds = result
    with nogil:
        for image in range(hashes.shape[0]):
            slot = hashes[image] & (n_slots - 1)
            while last[slot] >= 0 and hashes[last[slot]] != hashes[image]:
                slot = (slot + 1) & (n_slots - 1)
            seeds[image] = hashes[image] if last[slot] < 0 else scramble(seeds[last[slot]] + 1)
            last[slot] = image
    return result
