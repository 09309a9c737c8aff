"""Means over blocks of pixels."""

import numpy as np

from .pixels cimport pixel, real


def average_blocks(
    const pixel[:, :, :, ::1] images, Py_ssize_t rows, Py_ssize_t columns, real[:, :, :, ::1] out
):
    """Write the mean of each block of `rows` x `columns` pixels, channel by channel."""
    cdef Py_ssize_t height = images.shape[1], width = images.shape[2], channels = images.shape[3]
    cdef double[::1] sums = np.empty(width * channels)
    cdef Py_ssize_t image, y, n_lines
    with nogil:
        for image in range(out.shape[0]):
            for y in range(out.shape[1]):
                n_lines = min(rows, height - y * rows)
                add_lines(&images[image, y * rows, 0, 0], n_lines, width * channels, &sums[0])
                average_runs(&sums[0], n_lines, width, channels, columns, &out[image, y, 0, 0])


cdef inline void add_lines(
    const pixel* lines, Py_ssize_t n_lines, Py_ssize_t length, double* sums
) noexcept nogil:
    """Add whole lines, which vectorises whatever the width of a block."""
    cdef Py_ssize_t line, x
    for x in range(length):
        sums[x] = lines[x]
    for line in range(1, n_lines):
        for x in range(length):
            sums[x] += lines[line * length + x]


cdef inline void average_runs(
    const double* sums, Py_ssize_t n_lines, Py_ssize_t width, Py_ssize_t channels,
    Py_ssize_t columns, real* means,
) noexcept nogil:
    """Turn each run of `columns` sums over `n_lines` lines into one mean."""
    cdef Py_ssize_t block, left, right, channel, x
    cdef double total
    for channel in range(channels):
        for block in range((width + columns - 1) // columns):
            left = block * columns
            right = min(left + columns, width)
            total = 0
            for x in range(left, right):
                total += sums[x * channels + channel]
            means[block * channels + channel] = <real>(total / (n_lines * (right - left)))
