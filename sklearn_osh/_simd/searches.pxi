# The two passes of an SMO step, and two over a whole problem.
#
# Compilers vectorise the maximum of integers, but not of floats, nor an argmax. So each value
# becomes an integer of the same order, with the row's number in its lowest bits. That blurs the
# twelfth digit of a comparison, and the values compared are small differences.

cdef enum:
    BLOCK = 128


cdef inline int64_t ordered(double value) noexcept nogil:
    cdef int64_t bits = bits_of(value)
    return bits ^ (INT64_MAX if bits < 0 else 0)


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
        steepest = max(steepest, bits_of(slope))
        best = max(best, tagged(bits_of(slope * fabs(slope) / curvature), row))
    memcpy(violation, &steepest, sizeof(steepest))
    return best & (MAX_SEARCH - 1)


cdef Survey survey(
    int n, const double* coef, const double* lower, const double* upper, const double* gradient,
    const double* size,
) noexcept nogil:
    """Find the extremes to the last digit: by blocks, and then among the rows of the best block.

    A NaN lies beyond the infinity of its sign.
    """
    cdef Survey found = Survey(0, 0, 0, -INFINITY, INFINITY, 0, 0)
    cdef double[BLOCK] alphas
    cdef int64_t top = INT64_MIN, bottom = INT64_MAX, free_size = 0, n_free = 0, high, low, key
    cdef int64_t rises, falls
    cdef Py_ssize_t start = 0, count, risers = 0, fallers = 0, k, row
    while start < n:
        count, high, low = min(n - start, <Py_ssize_t>BLOCK), top, bottom
        for k in range(count):
            row, key = start + k, ordered(gradient[start + k])
            rises, falls = -<int64_t>(coef[row] < upper[row]), -<int64_t>(coef[row] > lower[row])
            high = max(high, key & rises | INT64_MIN & ~rises)
            low = min(low, key & falls | INT64_MAX & ~falls)
            free_size = max(free_size, bits_of(size[row]) & rises & falls)
            n_free -= rises & falls
            alphas[k] = fabs(coef[row])
        risers, fallers = start if high > top else risers, start if low < bottom else fallers
        top, bottom = high, low
        found.mass += dot(alphas, size + start, count)
        start += count
    for row in range(risers, min(risers + BLOCK, n)):
        if ordered(gradient[row]) == top and coef[row] < upper[row]:
            found.top, found.riser = gradient[row], row
            break
    for row in range(fallers, min(fallers + BLOCK, n)):
        if ordered(gradient[row]) == bottom and coef[row] > lower[row]:
            found.bottom, found.faller = gradient[row], row
            break
    found.n_free = n_free
    memcpy(&found.free_size, &free_size, sizeof(free_size))
    return found


cdef int list_movers(
    int start, int stop, const double* coef, const double* lower, const double* upper,
    const double* gradient, double above, double below, int* places,
) noexcept nogil:
    """List the rows that can rise with a gradient `above`, or fall with one `below`; count them."""
    cdef int64_t[BLOCK] listed
    cdef Py_ssize_t n, k, row, count = 0
    while start < stop:
        n = min(stop - start, <int>BLOCK)
        for k in range(n):
            row = start + k
            listed[k] = (
                (coef[row] < upper[row]) & (gradient[row] > above)
                | (coef[row] > lower[row]) & (gradient[row] < below)
            )
        for k in range(n):
            places[count] = start + k
            count += listed[k]
        start += n
    return count
