"""What is particular to the linear kernel: each pair's normal w, and the effect of the origin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._kernels.rows import row_products
from .._threads import slices, thread_team
from .layout import Layout
from .normals import add_normals

# Multiply-adds in one thread's task: about a millisecond.
TASK_PRODUCTS = 4e6
# Normals with this many values for each of the support vectors' are nearly all zeros.
MAX_GROWTH = 256


def worth_keeping(kernel: Any, layout: Layout, budget: float) -> bool:
    """Whether to hold every pair's w, given `budget` bytes for them."""
    n_values = layout.n_pairs * kernel.points.n_features
    return bool(n_values <= min(budget / 8, MAX_GROWTH * len(kernel.points.values)))


def normals(
    kernel: Any,
    layout: Layout,
    coef: NDArray[np.float64],
    n_jobs: int | None,
    pairs: slice = slice(None),
) -> NDArray[np.float64]:
    """Return w for these pairs. It is summed over centred rows, as the coefficients sum to zero."""
    points = kernel.centred
    firsts, seconds = (classes[pairs] for classes in layout.pairs)
    result = np.zeros((len(firsts), points.n_features))
    products = 2 * points.lengths.sum() / len(layout.counts) + 1

    def add(part: slice) -> None:
        add_normals(points, coef, layout.starts, firsts[part], seconds[part], result[part])

    with thread_team(n_jobs) as team:
        team.map(add, slices(len(firsts), int(TASK_PRODUCTS / products) + 1))
    return result


def origin_terms(kernel: Any, layout: Layout, coef: NDArray[np.float64]) -> Any:
    """Return each pair's w . origin, by which an intercept for the centred rows is larger."""
    if kernel.origin is None:
        return 0.0
    return layout.sums(coef, row_products(kernel.centred, kernel.origin))
