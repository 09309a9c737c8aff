# The two passes of an SMO step.
#
# Compilers vectorise the maximum of integers, but not of floats, nor an argmax. So each value
# becomes an integer of the same order, with the row's number in its lowest bits. That blurs the
# twelfth digit of a comparison, and the values compared are small differences.

cdef inline int64_t ordered(double value) noexcept nogil:
    cdef int64_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits ^ (INT64_MAX if bits < 0 else 0)


cdef inline int64_t magnitude(double value) noexcept nogil:
    """Like `ordered`, but keeps no order among negative values."""
    cdef int64_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits


cdef inline int64_t tagged(int64_t key, int64_t row) noexcept nogil:
    return (key & -MAX_SEARCH) | row


cdef int step_and_find_riser(
    int width, double step, const double* risen, const double* fallen,
    const double* no_rise, double reference, double* gradient,
) noexcept nogil:
    """Subtract step * (risen - fallen) from the gradient; return the top row free to rise.

    `no_rise` is 0 for those rows and inf for the rest. `reference` is any value near the maximum.
    """
    cdef int64_t best = INT64_MIN, row
    cdef double value
    for row in range(width):
        value = gradient[row] - step * (risen[row] - fallen[row])
        gradient[row] = value
        best = max(best, tagged(ordered(value - reference - no_rise[row]), row))
    return best & (MAX_SEARCH - 1)


cdef int find_partner(
    int width, int riser, const double* kernel_row, const double* diagonal,
    const double* gradient, const double* no_fall, double* violation,
) noexcept nogil:
    """Return the row whose fall, against the riser's rise, gains most; set the KKT violation."""
    cdef double top = gradient[riser], own = diagonal[riser], slope, curvature
    cdef double flat = DBL_EPSILON * fabs(own) + DBL_MIN
    cdef int64_t best = INT64_MIN, steepest = 0, row
    for row in range(width):
        slope = top - gradient[row] - no_fall[row]
        curvature = own + diagonal[row] - 2 * kernel_row[row]
        curvature = curvature if curvature > flat else flat
        steepest = max(steepest, magnitude(slope))
        best = max(best, tagged(magnitude(slope * fabs(slope) / curvature), row))
    memcpy(violation, &steepest, sizeof(steepest))
    return best & (MAX_SEARCH - 1)
