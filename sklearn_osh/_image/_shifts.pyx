"""Translation with linear interpolation.

Along one axis, a shift of `whole + fraction` makes

    out[i] = (1 - fraction) * image[i - whole] + fraction * image[i - whole - 1],

so the result is a weighted sum of at most four copies of the image, each moved by whole pixels.
"""

from libc.math cimport floor, fmod
from libc.stdint cimport uint64_t

from .chance cimport draw_between
from .pixels cimport pixel, real

cdef enum Mode:
    WRAP
    EDGE
    CONSTANT

MODES = {"wrap": WRAP, "edge": EDGE, "constant": CONSTANT}


cdef struct Frame:
    Py_ssize_t height, width, channels
    Mode mode


def shift_images(
    const pixel[:, :, :, ::1] images, const uint64_t[::1] seeds, real[:, :, :, ::1] out,
    tuple dx, tuple dy, Mode mode,
):
    """Write each image moved right and down by amounts drawn from the ranges `dx` and `dy`."""
    cdef Frame frame = Frame(images.shape[1], images.shape[2], images.shape[3], mode)
    cdef double least_dx = dx[0], most_dx = dx[1], least_dy = dy[0], most_dy = dy[1], right, down
    cdef Py_ssize_t image
    cdef uint64_t stream
    with nogil:
        for image in range(images.shape[0]):
            stream = seeds[image]
            right = reduced(draw_between(&stream, least_dx, most_dx), frame.width, mode)
            down = reduced(draw_between(&stream, least_dy, most_dy), frame.height, mode)
            interpolate(&images[image, 0, 0, 0], frame, right, down, &out[image, 0, 0, 0])


cdef inline double reduced(double shift, Py_ssize_t length, Mode mode) noexcept nogil:
    """Return an equivalent shift of at most `length` either way."""
    if -length <= shift <= length:
        return shift
    return fmod(shift, length) if mode == WRAP else length if shift > 0 else -length


cdef inline void interpolate(
    const pixel* image, Frame frame, double right, double down, real* out
) noexcept nogil:
    cdef Py_ssize_t x = <Py_ssize_t>floor(right), y = <Py_ssize_t>floor(down)
    cdef real s = <real>(right - x), t = <real>(down - y)
    move(image, frame, x, y, (1 - s) * (1 - t), False, out)
    if s:
        move(image, frame, x + 1, y, s * (1 - t), True, out)
    if t:
        move(image, frame, x, y + 1, (1 - s) * t, True, out)
    if s and t:
        move(image, frame, x + 1, y + 1, s * t, True, out)


cdef inline void move(
    const pixel* image, Frame frame, Py_ssize_t right, Py_ssize_t down, real weight, bint add,
    real* out,
) noexcept nogil:
    """Write to `out`, or add to it, `weight` times the image moved by whole pixels."""
    cdef Py_ssize_t channels = frame.channels, length = frame.width * channels, y, source, x
    # The part of a line that stays in view goes from `origin` to `target`. The rest is border.
    cdef Py_ssize_t origin = max(-right, 0) * channels, target = max(right, 0) * channels
    cdef Py_ssize_t lost = origin + target, kept = length - lost
    cdef Py_ssize_t border = 0 if right > 0 else kept, leaving = kept if right > 0 else 0
    cdef Py_ssize_t edge = 0 if right > 0 else length - channels
    cdef const pixel* line
    cdef real share
    # One long run is quicker than many short ones. What it spills on the border is overwritten.
    cdef bint at_once = down == 0 and not add
    if at_once:
        put(image + origin, frame.height * length - lost, weight, add, out + target)
    for y in range(frame.height):
        source = source_line(y - down, frame)
        line, share = image + max(source, 0) * length, weight if source >= 0 else 0
        if not at_once:
            put(line + origin, kept, share, add, out + target)
        if frame.mode == EDGE:
            for x in range(lost // channels):
                put(line + edge, channels, share, add, out + border + x * channels)
        else:
            put(line + leaving, lost, share if frame.mode == WRAP else <real>0, add, out + border)
        out += length


cdef inline Py_ssize_t source_line(Py_ssize_t y, Frame frame) noexcept nogil:
    """Return the line that stands for line `y`, which may be outside the image; -1 for none."""
    if 0 <= y < frame.height:
        return y
    if frame.mode == WRAP:
        return y + frame.height if y < 0 else y - frame.height
    if frame.mode == EDGE:
        return 0 if y < 0 else frame.height - 1
    return -1


cdef inline void put(
    const pixel* values, Py_ssize_t count, real weight, bint add, real* out
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(count):
        out[x] = weight * <real>values[x] + out[x] if add else weight * <real>values[x]
