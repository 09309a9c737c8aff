"""Windows, rows and columns painted over at random."""

from libc.stdint cimport uint64_t

from .chance cimport draw_below, draw_between
from .pixels cimport pixel, real


cdef struct Brush:
    uint64_t stream
    double low, high
    Py_ssize_t width, channels


def occlude(
    const pixel[:, :, :, ::1] images, const uint64_t[::1] seeds, real[:, :, :, ::1] out,
    tuple size, Py_ssize_t n_rows, Py_ssize_t n_columns, tuple fill,
):
    """Write the images with a window and lines of values drawn from the range `fill`."""
    cdef Py_ssize_t height = images.shape[1], width = images.shape[2], channels = images.shape[3]
    cdef Brush brush = Brush(0, fill[0], fill[1], width, channels)
    cdef Py_ssize_t smallest = size[0], largest = size[1]
    cdef Py_ssize_t image, x, y, side, rows, columns, wanted
    cdef const pixel* clean
    cdef real* canvas
    with nogil:
        for image in range(images.shape[0]):
            clean, canvas = &images[image, 0, 0, 0], &out[image, 0, 0, 0]
            for x in range(height * width * channels):
                canvas[x] = <real>clean[x]
            brush.stream = seeds[image]

            side = smallest + draw_below(&brush.stream, largest - smallest + 1)
            rows, columns = min(side, height), min(side, width)
            y = draw_below(&brush.stream, height - rows + 1)
            x = draw_below(&brush.stream, width - columns + 1)
            paint(canvas, &brush, y, x, rows, columns)

            y, x = height, width
            for wanted in range(n_rows, 0, -1):
                y = draw_last_line(&brush.stream, y, wanted)
                paint(canvas, &brush, y, 0, 1, width)
            for wanted in range(n_columns, 0, -1):
                x = draw_last_line(&brush.stream, x, wanted)
                paint(canvas, &brush, 0, x, height, 1)


cdef inline Py_ssize_t draw_last_line(
    uint64_t* stream, Py_ssize_t n_lines, Py_ssize_t wanted
) noexcept nogil:
    """Return the last of `wanted` distinct lines drawn evenly from the first `n_lines`."""
    while draw_below(stream, n_lines) >= wanted:
        n_lines -= 1
    return n_lines - 1


cdef inline void paint(
    real* canvas, Brush* brush, Py_ssize_t top, Py_ssize_t left, Py_ssize_t rows, Py_ssize_t columns
) noexcept nogil:
    cdef Py_ssize_t y, x
    cdef real* line
    for y in range(top, top + rows):
        line = canvas + (y * brush.width + left) * brush.channels
        for x in range(columns * brush.channels):
            line[x] = <real>draw_between(&brush.stream, brush.low, brush.high)
