"""Counting and picking samples, whatever holds them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def count_rows(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)


def take_rows(X: Any, rows: NDArray[np.integer] | slice) -> Any:
    """Return some samples of an array, a sparse matrix, a data frame or a list, in its own form."""
    if not (hasattr(X, "shape") or isinstance(rows, slice)):
        return [X[row] for row in rows]
    return getattr(X, "iloc", X)[rows]
