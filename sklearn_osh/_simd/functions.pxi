# The kernel functions, applied to a tile of inner products. libm's exp and tanh do not vectorise.

cdef inline real power_of_two(real shifted) noexcept nogil:
    """Return 2 ** n from the integer n that `split_exp` left in the low bits of `shifted`."""
    cdef uint32_t short_bits
    cdef uint64_t long_bits
    if real is float:
        memcpy(&short_bits, &shifted, sizeof(real))
        short_bits = (short_bits + 127) << 23
        memcpy(&shifted, &short_bits, sizeof(real))
    else:
        memcpy(&long_bits, &shifted, sizeof(real))
        long_bits = (long_bits + 1023) << 52
        memcpy(&shifted, &long_bits, sizeof(real))
    return shifted


cdef inline real split_exp(real t, real* excess) noexcept nogil:
    """Return a power of two p and set `excess` so that exp(t) = p * (1 + excess), for t <= 0."""
    # Adding this rounds to an integer, as it leaves no bits for a fraction.
    cdef real rounder = 3 * 2.0 ** 22 if real is float else 3 * 2.0 ** 51
    cdef real shifted = t * <real>M_LOG2E + rounder
    cdef real r = t - (shifted - rounder) * <real>M_LN2
    # Taylor's series on |r| <= log(2) / 2, to the last term that the precision can see.
    cdef real series = <real>(1 / 720.0)
    if real is double:
        series = 1 / 39916800.0 + r * (1 / 479001600.0 + r * (1 / 6227020800.0))
        series = 1 / 40320.0 + r * (1 / 362880.0 + r * (1 / 3628800.0 + r * series))
        series = 1 / 720.0 + r * (1 / 5040.0 + r * series)
    series = <real>(1 / 6.0) + r * (<real>(1 / 24.0) + r * (<real>(1 / 120.0) + r * series))
    excess[0] = r * (<real>1 + r * (<real>0.5 + r * series))
    return power_of_two(shifted)


cdef inline real exp_of_negative(real t) noexcept nogil:
    # Results far below rounding become zero, so that no product with them is a slow subnormal.
    cdef real cutoff = -50 if real is float else -600, zero = 0, excess
    cdef real scale = split_exp(t if t < zero else zero, &excess)
    return scale + scale * excess if t > cutoff else zero


cdef inline real tanh(real t) noexcept nogil:
    cdef real saturation = -50, zero = 0, excess
    cdef real doubled = -(t + t) if t > zero else t + t
    cdef real scale = split_exp(doubled if doubled > saturation else saturation, &excess)
    cdef real expm1 = scale * excess + (scale - <real>1)
    cdef real negative = expm1 / (expm1 + <real>2)
    return -negative if t > zero else negative


cdef inline void raise_to(int degree, real* values, int width) noexcept nogil:
    cdef real[MAX_LANES] squares
    cdef int lane
    for lane in range(width):
        squares[lane] = values[lane] * values[lane]
        values[lane] = values[lane] if degree & 1 else <real>1
    while degree > 1:
        degree >>= 1
        for lane in range(width):
            values[lane] *= squares[lane] if degree & 1 else <real>1
            squares[lane] *= squares[lane]


cdef void apply(
    const Formula* formula, const double* row_terms, int height,
    const double* lane_terms, int width, real* tile,
) noexcept nogil:
    """Turn a tile of inner products into kernel values, in place."""
    cdef real[MAX_LANES] terms
    cdef real scale = <real>formula.scale, term
    cdef real* row
    cdef int r, lane
    if formula.function == LINEAR:
        return
    for lane in range(width):
        terms[lane] = <real>lane_terms[lane]
    for r in range(height):
        row, term = tile + r * width, <real>row_terms[r]
        if formula.function == RBF:
            for lane in range(width):
                row[lane] = exp_of_negative(scale * row[lane] + (term + terms[lane]))
        elif formula.function == SIGMOID:
            for lane in range(width):
                row[lane] = tanh(scale * row[lane] + (term + terms[lane]))
        else:
            for lane in range(width):
                row[lane] = scale * row[lane] + (term + terms[lane])
            raise_to(formula.degree, row, width)
