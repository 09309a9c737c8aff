# Inner products and weighted sums.

cdef enum:
    # Eight vectors of partial sums hide the latency of a multiply-add and still fit in registers.
    SUM_BYTES = 8 * VECTOR_BYTES
    # Partial sums of a reduction. Written out, as the compiler may not reorder additions.
    PARTIALS = 32
    # Dense rows that are multiplied together: as many as leave registers for four sums each.
    GANG = 3 + VECTOR_BYTES // 64
    # Gangs beat BLAS, which must copy the rows, while the second-level cache holds their panel.
    # The baseline has none: its vectors are so short that the compiler unrolls them into scalars.
    GANG_FEATURES = HOLDS_GANGS * (VECTOR_BYTES // 32) * 512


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


cdef inline void multiply_gang(
    int lanes, const real** values, int n_features, const real* panel, Py_ssize_t width, real* tile
) noexcept nogil:
    """Multiply a gang of rows by some lanes of a panel, each load of which serves them all.

    The four `values` after the gang's are fetched meanwhile.
    """
    cdef real[4][64] sums
    cdef Py_ssize_t k, r, lane
    for r in range(GANG):
        for lane in range(lanes):
            sums[r][lane] = 0
    for k in range(max(n_features, 1)):
        PREFETCH(values[GANG + (k & 3)] + k)
        for lane in range(lanes):
            for r in range(GANG):
                sums[r][lane] += values[r][k] * panel[k * width + lane]
    # In a loop, these would take the sums out of their registers.
    store(sums[0], lanes, tile)
    store(sums[1], lanes, tile + width)
    store(sums[2], lanes, tile + 2 * width)
    if GANG == 4:
        store(sums[3], lanes, tile + 3 * width)


cdef void multiply_panel(
    const Rows* rows, const int* which, int count, const int* slots,
    const real* panel, int width, real* tile,
) noexcept nogil:
    """Fill a tile with the products of some rows and a panel, which has a feature to a row."""
    cdef const real* values
    cdef const real* gang[8]
    cdef real* out
    cdef int vector = VECTOR_BYTES // sizeof(real), top = 0, done, r
    while GANG_FEATURES and rows.dense and slots == NULL and top + GANG <= count:
        done, out = 0, tile + top * width
        for r in range(GANG + 4):
            gang[r] = <const real*>rows.values + rows.starts[which[min(top + r, count - 1)]]
        while width - done >= 4 * vector:
            multiply_gang(4 * vector, gang, rows.n_features, panel + done, width, out + done)
            done += 4 * vector
        if width - done >= 2 * vector:
            multiply_gang(2 * vector, gang, rows.n_features, panel + done, width, out + done)
            done += 2 * vector
        if done < width:
            multiply_gang(LANE_STEP, gang, rows.n_features, panel + done, width, out + done)
        top += GANG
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


cdef void transpose(
    const real* block, Py_ssize_t stride, int height, int width, real* out, Py_ssize_t out_stride
) noexcept nogil:
    # Eight rows at a time are interleaved by vector shuffles, and then copied to their lines.
    cdef real[MAX_LANES][8] lines
    cdef int top = 0, left, count, row, k
    while top + 8 <= height:
        left = 0
        while left < width:
            count = min(<int>MAX_LANES, width - left)
            for k in range(count):
                for row in range(8):
                    lines[k][row] = block[(top + row) * stride + left + k]
            for k in range(count):
                memcpy(out + (left + k) * out_stride + top, lines[k], 8 * sizeof(real))
            left += count
        top += 8
    for row in range(top, height):
        for k in range(width):
            out[k * out_stride + row] = block[row * stride + k]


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


cdef void add_scaled_carrying(
    double factor, const double* x, double* y, double* carries, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        add_carrying(factor * x[k], y + k, carries + k)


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
