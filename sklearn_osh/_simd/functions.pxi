# The kernel functions, applied to a tile of inner products. libm's exp and tanh do not vectorise.
# Ours take their argument times log2(e), which `apply` folds into the scale and the terms.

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
    """Return a power of two p and set `excess` so that 2 ** t = p * (1 + excess), for t <= 0."""
    # Adding this rounds to an integer, as it leaves no bits for a fraction.
    cdef real rounder = 3 * 2.0 ** 22 if real is float else 3 * 2.0 ** 51
    cdef real shifted = t + rounder
    cdef real r = t - (shifted - rounder), square = r * r, even, odd
    # Chebyshev's interpolants of (2 ** r - 1) / r on |r| <= 1/2, which give 2 ** r to 2e-7 and to
    # 1e-17. Even and odd powers are summed apart, so that the processor can overlap them.
    if real is float:
        even = <real>M_LN2 + square * (<real>0.05550381014 + square * <real>0.001338130254)
        odd = <real>0.2402234904 + square * <real>0.009666368515
    else:
        even = 1.525273382983612e-05 + square * (
            1.0178062445845774e-07 + square * 4.4549605981865186e-10
        )
        even = M_LN2 + square * (
            0.0555041086648216 + square * (0.0013333558146416936 + square * even)
        )
        odd = 0.0001540353044173605 + square * (
            1.321544258792169e-06 + square * 7.072585949269223e-09
        )
        odd = 0.24022650695910097 + square * (0.009618129107606888 + square * odd)
    excess[0] = r * (even + r * odd)
    return power_of_two(shifted)


cdef inline real exp_of_negative(real t) noexcept nogil:
    # Results far below rounding become zero, so that no product with them is a slow subnormal.
    cdef real cutoff = -72 if real is float else -860, zero = 0, excess
    cdef real scale = split_exp(t if t < zero else zero, &excess)
    return scale + scale * excess if t > cutoff else zero


cdef inline real tanh(real t) noexcept nogil:
    cdef real saturation = -72, zero = 0, excess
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
    cdef double unit = 1 if formula.function == POLY else M_LOG2E
    cdef real scale = <real>(unit * formula.scale), term
    cdef real* row
    cdef int r, lane
    if formula.function == LINEAR:
        return
    for lane in range(width):
        terms[lane] = <real>(unit * lane_terms[lane])
    for r in range(height):
        row, term = tile + r * width, <real>(unit * row_terms[r])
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
