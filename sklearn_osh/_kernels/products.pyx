"""Tiles of the built-in kernels: inner products, with the kernel function applied behind them.

The lanes are laid out as a dense panel, a feature to a row, and each source adds up the panel's
rows for its nonzero values. That skips zeros, and reads the sources where they lie. Rows that are
too wide and full for it are multiplied by BLAS.
"""

from collections import namedtuple

from libc.float cimport DBL_EPSILON
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from .._nogil cimport Buffer
from .._simd.dispatch cimport loops
from .._simd.table cimport (
    LANE_STEP, LINEAR, MAX_LANES, POLY, RBF, SIGMOID, Formula, Rows, columns_of,
)
from .rows cimport add_row, gaussian, polynomial, row_dot, rows_of, squared_distance
from .tiler cimport Tiler

FUNCTIONS = {"linear": LINEAR, "poly": POLY, "rbf": RBF, "sigmoid": SIGMOID}
# The most lanes that BLAS multiplies, and the most lanes and rows of a tile.
TileShape = namedtuple("TileShape", "blas_lanes max_lanes max_height")

# Up to this many features a panel stays in the first-level cache, where it keeps up with BLAS.
cdef int FEW_FEATURES = 96
# So few lanes are mostly padding, which BLAS has no need of.
cdef int FEW_LANES = 4
# Past this many, a panel holds only the features that its lanes use.
cdef int MANY_FEATURES = 2048
# Rows are gathered for BLAS; this many values bounds the copies.
cdef int GATHERED_VALUES = 1 << 21
# Below exp(-this), a kernel value is lost in any sum.
cdef double NEGLIGIBLE_EXPONENT = 50
# Cycles for a kernel value whose inner product is stored.
cdef double LOOKUP_CYCLES = 4


def tile_shape(sources):
    if sources.n_features <= FEW_FEATURES or sources.mostly_zero:
        return TileShape(0, 32 if sources.n_features > MANY_FEATURES else 64, 64)
    if sources.dense and sources.n_features <= loops.gang_features:
        return TileShape(FEW_LANES, 64, 64)
    steps = GATHERED_VALUES // sources.n_features // LANE_STEP
    side = min(max(steps, 1) * LANE_STEP, MAX_LANES)
    return TileShape(side, side, side)


cdef class ProductTiler(Tiler):
    """Computes a `Function` between two `Operand`s of the same precision."""

    cdef object operands
    cdef Rows sources, targets, unshifted_sources, unshifted_targets
    cdef const double[::1] source_terms, target_terms
    cdef Formula formula
    cdef double cancellation_limit
    cdef int blas_lanes
    cdef bint careful
    cdef const unsigned char[::1] every_digit
    cdef double[MAX_LANES] lane_terms
    cdef Buffer lane_memory, row_memory
    cdef const void* lane_values
    # Each feature's row in the panel (0 is a row of zeros), or NULL if all features have one.
    cdef int* slots
    cdef double* normal

    def __init__(self, function, sources, targets):
        itemsize = sources.points.values.itemsize
        self.blas_lanes, max_lanes, max_height = sources.tile_shape
        products = sources.mean_length * (1 if self.blas_lanes or sources.points.dense else 2)
        super().__init__(
            sources, targets, single=itemsize == 4, max_lanes=max_lanes, max_height=max_height,
            cost=(products + 12) * itemsize / 80,
        )
        self.operands = sources, targets
        self.sources, self.targets = rows_of(sources.points), rows_of(targets.points)
        self.unshifted_sources = rows_of(sources.unshifted)
        self.unshifted_targets = rows_of(targets.unshifted)
        self.source_terms, self.target_terms = sources.terms, targets.terms
        self.formula = Formula(FUNCTIONS[function.name], function.degree, function.scale)
        self.collapses = self.formula.function == LINEAR
        self.has_relative_errors = self.formula.function == RBF and itemsize == 4
        self.cancellation_limit = function.cancellation_limit
        self.careful = (
            self.formula.function == RBF and itemsize == 8
            and sources.largest_term + targets.largest_term > self.cancellation_limit
        )
        self.every_digit = function.every_digit
        # Mutual sums would keep giants, which are why every digit is wanted, from cancelling.
        self.is_mutual = (
            sources is targets and itemsize == 8 and not self.collapses and self.every_digit is None
        )
        if sources is targets and 0 < self.blas_lanes < max_lanes:
            # A wide panel costs each target a move for each feature; turning, one for each source.
            self.few_sources = self.sources.n_features
        self.lane_memory, self.row_memory = Buffer(), Buffer()
        if not self.blas_lanes and self.sources.n_features > MANY_FEATURES:
            self.slots = <int*>zeros(self.sources.n_features, sizeof(int))

    def __dealloc__(self):
        free(self.slots)
        free(self.normal)

    cdef int load(self, const int* targets, int count) except -1 nogil:
        cdef int lane
        Tiler.load(self, targets, count)
        for lane in range(self.width):
            self.lane_terms[lane] = self.target_terms[targets[lane]] if lane < count else 0
        return self.lay_lanes()

    cdef int lay_lanes(self) except -1 nogil:
        if self.n_lanes <= self.blas_lanes:
            self.lane_values = self.gather(
                &self.targets, self.lanes, self.n_lanes, self.lane_memory
            )
        else:
            self.lay_panel()
        return 0

    cdef const void* gather(
        self, const Rows* rows, const int* which, int count, Buffer memory
    ) except NULL nogil:
        """Return the rows as a dense matrix: in place if they are one already, else a copy."""
        cdef size_t size = <size_t>count * rows.n_features * self.loops.itemsize
        cdef void* copy
        cdef int r = 1
        while r < count and rows.starts[which[r]] == rows.starts[which[r - 1]] + rows.n_features:
            r += 1
        if rows.dense and r == count:
            return <const char*>rows.values + rows.starts[which[0]] * self.loops.itemsize
        copy = memory.reserve(size)
        if not rows.dense:
            memset(copy, 0, size)
        self.loops.scatter(rows, which, count, NULL, copy, rows.n_features, 1)
        return copy

    cdef int lay_panel(self) except -1 nogil:
        cdef size_t n_rows = self.assign_slots() if self.slots else self.targets.n_features
        cdef size_t size = n_rows * self.width * self.loops.itemsize
        cdef void* panel = self.lane_memory.reserve(size)
        memset(panel, 0, size)
        self.loops.scatter(
            &self.targets, self.lanes, self.n_lanes, self.slots, panel, 1, self.width
        )
        self.lane_values = panel
        return 0

    cdef int assign_slots(self) except -1 nogil:
        """Give each feature that the lanes use a row of the panel, and return their count."""
        cdef size_t n_features = self.sources.n_features
        cdef int* used = <int*>self.row_memory.reserve((n_features + 2) * sizeof(int))
        cdef const int* columns
        cdef int lane, k, n_slots = 1
        # `used` lists the features with a slot, after their count, so that they can be cleared.
        if self.lane_values != NULL:
            for k in range(1, used[0]):
                self.slots[used[k]] = 0
        for lane in range(self.n_lanes):
            columns = columns_of(&self.targets, self.lanes[lane])
            for k in range(self.targets.lengths[self.lanes[lane]]):
                if self.slots[columns[k]] == 0:
                    self.slots[columns[k]], used[n_slots] = n_slots, columns[k]
                    n_slots += 1
        used[0] = n_slots
        return n_slots

    cdef int multiply(self, const int* sources, int count, void* tile) except -1 nogil:
        """Fill a tile with inner products."""
        cdef const void* values = self.lane_values
        if self.n_lanes <= self.blas_lanes:
            if sources != self.lanes or count != self.n_lanes or not self.is_symmetric():
                values = self.gather(&self.sources, sources, count, self.row_memory)
            self.loops.multiply_dense(
                values, count, self.lane_values, self.n_lanes, self.sources.n_features,
                self.width, tile,
            )
        else:
            self.loops.multiply_panel(
                &self.sources, sources, count, self.slots, self.lane_values, self.width, tile
            )
        return 0

    cdef int fill(self, const int* sources, int count, void* tile) except -1 nogil:
        cdef double[MAX_LANES] terms
        cdef int r
        self.multiply(sources, count, tile)
        for r in range(count):
            terms[r] = self.source_terms[sources[r]]
        if self.careful:
            self.apply_carefully(sources, terms, count, <double*>tile)
        else:
            self.loops.apply(&self.formula, terms, count, self.lane_terms, self.width, tile)
        if self.every_digit is not None:
            for r in range(count):
                self.mend_digits(sources[r], <double*>tile + r * self.width)
        return 0

    cdef inline bint is_symmetric(self) noexcept nogil:
        return self.sources.starts == self.targets.starts

    cdef void apply_carefully(
        self, const int* sources, const double* terms, int count, double* tile
    ) noexcept nogil:
        """Apply the rbf, measuring directly where close rows far from the origin would cancel."""
        cdef Formula plain_exp = Formula(RBF, 0, 1)
        cdef double[MAX_LANES] no_terms
        cdef double noise = (self.sources.n_features + 8.0) * DBL_EPSILON, norms, exponent
        cdef int r, lane
        for r in range(count):
            for lane in range(self.n_lanes):
                norms = -(terms[r] + self.lane_terms[lane])
                exponent = self.formula.scale * tile[r * self.width + lane] - norms
                if (
                    exponent > -NEGLIGIBLE_EXPONENT - noise * norms
                    and norms > self.cancellation_limit * (1 + exponent * exponent)
                ):
                    exponent = -0.5 * self.formula.scale * squared_distance(
                        &self.unshifted_sources, sources[r],
                        &self.unshifted_targets, self.lanes[lane], NULL,
                    )
                tile[r * self.width + lane] = exponent
        memset(no_terms, 0, sizeof(no_terms))
        self.loops.apply(&plain_exp, no_terms, count, no_terms, self.width, tile)

    cdef int mend_digits(self, int source, double* values) except -1 nogil:
        """Compute anew those of a source's values that need every digit."""
        cdef int lane, target
        for lane in range(self.n_lanes):
            target = self.lanes[lane]
            if not (self.every_digit[source] or self.every_digit[target]):
                continue
            if self.formula.function == RBF:
                values[lane] = gaussian(
                    &self.unshifted_sources, source, &self.unshifted_targets, target,
                    self.formula.scale / 2,
                )
            else:
                values[lane] = polynomial(
                    &self.sources, source, &self.targets, target, self.formula.scale,
                    self.source_terms[source] + self.target_terms[target], self.formula.degree,
                )
            self.pulse.spend(15.0 * self.sources.lengths[source] + 200)
        return 0

    cdef int expand(
        self, const int* sources, const double* weights, int n_sources,
        const int* targets, int n_targets, double* totals, double* bulks,
    ) except -1 nogil:
        cdef const int* columns
        cdef double* carries
        cdef int r, k
        if not self.collapses:
            return Tiler.expand(
                self, sources, weights, n_sources, targets, n_targets, totals, bulks
            )
        # Linear sources add up to one normal vector.
        if self.normal == NULL:
            self.normal = <double*>zeros(self.sources.n_features, 2 * sizeof(double))
        carries = self.normal + self.sources.n_features
        for r in range(n_sources):
            add_row(&self.sources, sources[r], weights[r], self.normal, carries)
        for r in range(n_targets):
            totals[r] += row_dot(&self.targets, targets[r], self.normal)
        for r in range(1 if self.sources.dense else n_sources):
            columns = columns_of(&self.sources, sources[r])
            for k in range(self.sources.lengths[sources[r]]):
                self.normal[columns[k]] = carries[columns[k]] = 0
        return self.pulse.spend(10 * self.cost * (n_sources + n_targets))


cdef class StoredProductTiler(ProductTiler):
    """Looks up the inner products among an operand's rows, whose points have them `stored`."""

    cdef const double[:, ::1] table
    cdef const int[::1] places
    cdef int[MAX_LANES] lane_places

    def __init__(self, function, operand):
        super().__init__(function, operand, operand)
        self.table, self.places = operand.points.stored.table, operand.points.stored.places
        self.max_lanes, self.few_sources = MAX_LANES, 0
        self.cost = self.cost if self.collapses else LOOKUP_CYCLES

    cdef int lay_lanes(self) except -1 nogil:
        cdef int lane
        for lane in range(self.width):
            self.lane_places[lane] = self.places[self.lanes[min(lane, self.n_lanes - 1)]]
        return 0

    cdef int multiply(self, const int* sources, int count, void* tile) except -1 nogil:
        cdef const double* products
        cdef int r, lane, width = self.width
        for r in range(count):
            products = &self.table[self.places[sources[r]], 0]
            for lane in range(width):
                (<double*>tile)[r * width + lane] = products[self.lane_places[lane]]
        return 0


cdef void* zeros(size_t count, size_t itemsize) except NULL nogil:
    # Untouched pages cost nothing, so a table over millions of hashed features is cheap.
    cdef void* memory = calloc(count, itemsize)
    if memory == NULL:
        with gil:
            raise MemoryError(f"Could not allocate a table over {count} features.")
    return memory
