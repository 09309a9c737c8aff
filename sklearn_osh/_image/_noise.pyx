"""Uniform and Gaussian noise.

Gaussian numbers come from the ziggurat of Marsaglia and Tsang (2000): the density's right half is
covered by a stack of rectangles of equal area, and a point drawn in one of them nearly always lies
under the next one up, where it can be accepted without evaluating the density.
"""

from libc.math cimport exp, fabs, log, sqrt
from libc.stdint cimport uint64_t

from .chance cimport as_fraction, draw_between, draw_bits
from .pixels cimport pixel, real

cdef enum:
    N_LAYERS = 256

# For that many layers: where the tail starts, and the area of a layer under exp(-x^2 / 2).
cdef double TAIL = 3.6541528853610088, AREA = 0.00492867323399
# Layer i is WIDTHS[i] wide and lies between HEIGHTS[i] and HEIGHTS[i + 1]. Layer 0 holds the tail.
cdef double[N_LAYERS + 1] WIDTHS, HEIGHTS


cdef void stack_layers() noexcept:
    cdef int layer
    WIDTHS[1], HEIGHTS[1] = TAIL, exp(-TAIL * TAIL / 2)
    WIDTHS[0], HEIGHTS[0] = AREA / HEIGHTS[1], 0
    for layer in range(2, N_LAYERS):
        HEIGHTS[layer] = HEIGHTS[layer - 1] + AREA / WIDTHS[layer - 1]
        WIDTHS[layer] = sqrt(-2 * log(HEIGHTS[layer]))
    WIDTHS[N_LAYERS], HEIGHTS[N_LAYERS] = 0, 1


stack_layers()


def add_noise(
    const pixel[:, :, :, ::1] images, const uint64_t[::1] seeds, real[:, :, :, ::1] out,
    double amplitude, bint gaussian,
):
    """Write the images plus noise: Gaussian of deviation `amplitude`, or uniform within it."""
    cdef Py_ssize_t size = images.shape[1] * images.shape[2] * images.shape[3], image, x
    cdef const pixel* clean
    cdef real* noisy
    cdef uint64_t stream
    with nogil:
        for image in range(images.shape[0]):
            clean, noisy, stream = &images[image, 0, 0, 0], &out[image, 0, 0, 0], seeds[image]
            if gaussian:
                for x in range(size):
                    noisy[x] = <real>(clean[x] + amplitude * draw_gaussian(&stream))
            else:
                for x in range(size):
                    noisy[x] = <real>(clean[x] + draw_between(&stream, -amplitude, amplitude))


cdef inline double draw_gaussian(uint64_t* stream) noexcept nogil:
    cdef uint64_t bits
    cdef int layer
    cdef double x
    while True:
        bits = draw_bits(stream)
        layer = bits % N_LAYERS
        x = (2 * as_fraction(bits) - 1) * WIDTHS[layer]
        if fabs(x) < WIDTHS[layer + 1]:
            return x
        if layer == 0:
            return draw_tail(stream) if x > 0 else -draw_tail(stream)
        if draw_between(stream, HEIGHTS[layer], HEIGHTS[layer + 1]) < exp(-x * x / 2):
            return x


cdef inline double draw_tail(uint64_t* stream) noexcept nogil:
    """Draw beyond TAIL, by rejection from an exponential."""
    cdef double excess
    while True:
        excess = -log(draw_between(stream, 1, 0)) / TAIL
        if -2 * log(draw_between(stream, 1, 0)) > excess * excess:
            return TAIL + excess
