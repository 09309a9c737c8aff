"""All inner products of some rows, computed once and on all threads."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .._threads import Team, slices
from .functions import Function, Operand
from .points import Points, StoredProducts
from .products import ProductTiler

# With fewer values in a row, a product is quicker to compute than to fetch.
FEWEST_VALUES = 32
STRIP_ROWS = 256


def with_products(points: Points, groups: NDArray[np.integer], budget: float, team: Team) -> Points:
    """Return the points with their products stored, if that pays and `budget` bytes hold them.

    Rows of one group are read together, so they become neighbours in the table. Within one
    they keep their order in memory, where BLAS can read them.
    """
    n = len(points)
    if points.mean_length < FEWEST_VALUES or 8 * n * n > budget or points.origin() is not None:
        return points
    order = np.lexsort((points.starts, groups)).astype(np.int32)
    operand, table = Operand.of(Function("linear"), points), np.empty((n, n))

    def fill(strip: slice) -> None:
        tiler = ProductTiler(operand.function, operand, operand)
        block = tiler.values(order[: strip.stop], order[strip])
        table[: strip.stop, strip] = block
        table[strip, : strip.stop] = block.T

    n_lanes = operand.tile_shape.max_lanes  # whole tiles, so that those on the diagonal cost half
    team.map(fill, slices(n, STRIP_ROWS // n_lanes * n_lanes)[::-1])
    return replace(points, stored=StoredProducts(table, order.argsort().astype(np.int32)))
