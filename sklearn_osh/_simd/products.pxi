# Inner products and weighted sums.

cdef enum:
    # Eight vectors of partial sums hide the latency of a multiply-add and still fit in registers.
    SUM_BYTES = 8 * VECTOR_BYTES
    # Partial sums of a reduction. Written out, as the compiler may not reorder additions.
    PARTIALS = 32


cdef inline void store(const real* sums, int lanes, real* out) noexcept nogil:
    # Sums go straight from their registers only if this is no plain copy, and if the loop that made
    # them is known to run. Otherwise GCC takes them through the stack.
    cdef int lane
    for lane in range(lanes):
        out[lane] = sums[lane] + <real>0


cdef inline void combine_lanes(
    int lanes, const weight* weights, const int* picks, int count, const int* slots,
    const real* tile, Py_ssize_t stride, real* out,
) noexcept nogil:
    # `lanes` is a constant at each call, so `sums` stays in registers.
    cdef real[64] sums
    cdef const real* row
    cdef real factor
    cdef int k, lane
    for lane in range(lanes):
        sums[lane] = 0
    for k in range(count):
        factor = <real>weights[k]
        row = tile + (picks[k] if slots == NULL else slots[picks[k]]) * stride
        for lane in range(lanes):
            sums[lane] += factor * row[lane]
    store(&sums[0], lanes, out)


cdef inline void combine(
    const weight* weights, const int* picks, int count, const int* slots,
    const real* tile, Py_ssize_t stride, int width, real* out,
) noexcept nogil:
    """out = sum of weights[k] * tile[slots[picks[k]]], or of tile[picks[k]] without slots."""
    cdef int done = 0
    if count <= 0:
        memset(out, 0, width * sizeof(real))
        return
    while width - done >= 64 and 64 * sizeof(real) <= SUM_BYTES:
        combine_lanes(64, weights, picks, count, slots, tile + done, stride, out + done)
        done += 64
    while width - done >= 32 and 32 * sizeof(real) <= SUM_BYTES:
        combine_lanes(32, weights, picks, count, slots, tile + done, stride, out + done)
        done += 32
    while done < width:
        combine_lanes(LANE_STEP, weights, picks, count, slots, tile + done, stride, out + done)
        done += LANE_STEP


cdef void scatter(
    const Rows* rows, const int* which, int count, const int* slots,
    real* out, Py_ssize_t row_stride, Py_ssize_t column_stride,
) noexcept nogil:
    """Write the stored values of some rows into `out`, column j at slots[j] if there are slots."""
    cdef const real* values
    cdef const real* octet[8]
    cdef const int* columns
    cdef int top = 0, r, k, column
    # Dense rows are transposed eight at a time, as a loop over one's few values is mostly set-up.
    while rows.dense and slots == NULL and row_stride == 1 and top + 8 <= count:
        for r in range(8):
            octet[r] = <const real*>rows.values + rows.starts[which[top + r]]
        for k in range(rows.n_features):
            for r in range(8):
                out[k * column_stride + top + r] = octet[r][k]
        top += 8
    for r in range(top, count):
        values = <const real*>rows.values + rows.starts[which[r]]
        columns = columns_of(rows, which[r])
        if rows.dense and column_stride == 1:
            memcpy(out + r * row_stride, values, rows.n_features * sizeof(real))
            continue
        for k in range(rows.lengths[which[r]]):
            column = columns[k] if slots == NULL else slots[columns[k]]
            out[r * row_stride + column * column_stride] = values[k]


cdef inline void multiply_quartet(
    const Rows* rows, const int* which, const real* panel, Py_ssize_t width, real* tile
) noexcept nogil:
    """Multiply four dense rows by four vectors of a panel, each load of which serves all four."""
    cdef const real* values[4]
    cdef real[4][64] sums
    cdef int lanes = 4 * VECTOR_BYTES // sizeof(real), k, r, lane
    for r in range(4):
        values[r] = <const real*>rows.values + rows.starts[which[r]]
        for lane in range(lanes):
            sums[r][lane] = 0
    for k in range(max(rows.n_features, 1)):
        for lane in range(lanes):
            for r in range(4):
                sums[r][lane] += values[r][k] * panel[k * width + lane]
    store(sums[0], lanes, tile)
    store(sums[1], lanes, tile + width)
    store(sums[2], lanes, tile + 2 * width)
    store(sums[3], lanes, tile + 3 * width)


cdef void multiply_panel(
    const Rows* rows, const int* which, int count, const int* slots,
    const real* panel, int width, real* tile,
) noexcept nogil:
    """Fill a tile with the products of some rows and a panel, which has a feature to a row."""
    cdef const real* values
    cdef int lanes = 4 * VECTOR_BYTES // sizeof(real), top = 0, part, r
    # Only AVX-512 has registers enough for a quartet's sixteen sums.
    if VECTOR_BYTES == 64 and rows.dense and slots == NULL and width % lanes == 0:
        while top + 4 <= count:
            for part in range(width // lanes):
                multiply_quartet(
                    rows, which + top, panel + part * lanes, width,
                    tile + top * width + part * lanes,
                )
            top += 4
    for r in range(top, count):
        values = <const real*>rows.values + rows.starts[which[r]]
        combine(
            values, columns_of(rows, which[r]), rows.lengths[which[r]], slots,
            panel, width, width, tile + r * width,
        )


cdef void multiply_dense(
    real* rows, int height, real* lanes, int n_lanes, int n_features, int width, real* tile
) noexcept nogil:
    """Fill a tile with the products of two dense row-major matrices, by BLAS."""
    cdef real one = 1, zero = 0
    cdef int r, lane
    if real is float:
        gemm, syrk = blas.sgemm, blas.ssyrk
    else:
        gemm, syrk = blas.dgemm, blas.dsyrk
    if rows == lanes and height == n_lanes:
        syrk("U", "T", &height, &n_features, &one, rows, &n_features, &zero, tile, &width)
        for r in range(height):
            for lane in range(r):
                tile[lane * width + r] = tile[r * width + lane]
    else:
        gemm(
            "T", "N", &n_lanes, &height, &n_features, &one, lanes, &n_features,
            rows, &n_features, &zero, tile, &width,
        )
    for r in range(height):
        for lane in range(n_lanes, width):
            tile[r * width + lane] = 0


cdef void accumulate(
    const double* weights, const int* picks, int count,
    const real* tile, Py_ssize_t stride, int width, double* totals, double* bulks,
) noexcept nogil:
    """Add a weighted sum of a tile's rows to `totals`, and one by |weights| to any `bulks`."""
    cdef real[MAX_LANES] sums
    cdef double[MAX_LANES] absolute
    cdef int lane, k
    combine(weights, picks, count, NULL, tile, stride, width, &sums[0])
    for lane in range(width):
        totals[lane] += sums[lane]
    if bulks:
        for k in range(count):
            absolute[k] = fabs(weights[k])
        accumulate(absolute, picks, count, tile, stride, width, bulks, NULL)


cdef void widen(const real* values, int count, double* out) noexcept nogil:
    cdef int k
    for k in range(count):
        out[k] = values[k]


cdef inline double total(double* partials) noexcept nogil:
    cdef int k
    for k in range(8):
        partials[k] = (partials[k] + partials[k + 8]) + (partials[k + 16] + partials[k + 24])
    for k in range(4):
        partials[k] += partials[k + 4]
    return (partials[0] + partials[2]) + (partials[1] + partials[3])


cdef double dot(const double* x, const double* y, Py_ssize_t count) noexcept nogil:
    # Not BLAS's, whose call costs more than the short products that solvers make by the million.
    cdef double[PARTIALS] partials
    cdef double rest = 0
    cdef Py_ssize_t block, k, whole = count // PARTIALS
    for k in range(whole * PARTIALS, count):
        rest += x[k] * y[k]
    if whole == 0:
        return rest
    for k in range(PARTIALS):
        partials[k] = 0
    for block in range(whole):
        for k in range(PARTIALS):
            partials[k] += x[block * PARTIALS + k] * y[block * PARTIALS + k]
    return total(partials) + rest


cdef void dot_rows(
    const double* rows, Py_ssize_t stride, const double* y, Py_ssize_t count, double* out
) noexcept nogil:
    """Write the products of STREAMS rows with `y`. Memory serves them twice as fast together."""
    cdef double[STREAMS][8] partials
    cdef Py_ssize_t block, k, r, whole = count // 8
    memset(partials, 0, sizeof(partials))
    for block in range(whole):
        for r in range(STREAMS):
            for k in range(8):
                partials[r][k] += rows[r * stride + block * 8 + k] * y[block * 8 + k]
    for r in range(STREAMS):
        out[r] = dot(rows + r * stride + whole * 8, y + whole * 8, count % 8)
        for k in range(8):
            out[r] += partials[r][k]


cdef void add_scaled(double factor, const double* x, double* y, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        y[k] += factor * x[k]


cdef void moments(const double* values, int count, int n_features, double* out) noexcept nogil:
    """Write a row's mean, its sum of squares about that mean, and how many values are not zero."""
    cdef double[MAX_LANES] piece
    cdef double mean = 0, squares
    cdef int64_t nonzeros = 0
    cdef int part, size, k, n_parts = (count + MAX_LANES - 1) // MAX_LANES
    for k in range(min(count, MAX_LANES)):
        piece[k] = 1
    for part in range(n_parts):
        mean += dot(values + part * MAX_LANES, piece, min(count - part * MAX_LANES, MAX_LANES))
    mean /= n_features
    squares = (n_features - count) * mean * mean
    for part in range(n_parts):
        size = min(count - part * MAX_LANES, MAX_LANES)
        for k in range(size):
            piece[k] = values[part * MAX_LANES + k] - mean
            nonzeros += values[part * MAX_LANES + k] != 0
        squares += dot(piece, piece, size)
    out[0], out[1], out[2] = mean, squares, nonzeros
