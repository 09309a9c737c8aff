"""From labels and weights to the rows of each class, and the bound on each row's alpha."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.class_weight import compute_class_weight

from .layout import Layout

# A soft margin's bounds stay finite, with room to be summed.
LARGEST_CEILING = 1e290


@dataclass(frozen=True)
class Classes:
    """The caller's `rows` that have weight, sorted by class. A class may be left with none."""

    labels: NDArray[Any]
    class_weights: NDArray[np.float64]
    rows: NDArray[np.intp]
    layout: Layout
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, y: NDArray[Any], weights: NDArray[np.float64], class_weight: Any) -> Classes:
        labels, numbers = np.unique(y, return_inverse=True)
        if len(labels) < 2:
            raise ValueError(f"y holds 1 class, {labels.tolist()[0]!r}, but at least 2 are needed.")
        class_weights = _class_weights(class_weight, labels, np.bincount(numbers, weights))
        with np.errstate(over="ignore"):
            weights = weights * class_weights[numbers]
        rows = np.argsort(numbers, kind="stable")
        rows = rows[weights[rows] > 0]
        counts = np.bincount(numbers[rows], minlength=len(labels))
        if np.count_nonzero(counts) < 2:
            raise ValueError(
                f"sample_weight and class_weight leave {np.count_nonzero(counts)} class with any "
                "weight, but at least 2 are needed."
            )
        return cls(labels, class_weights, rows, Layout(counts), weights[rows])

    def ceilings(self, C: float) -> NDArray[np.float64]:
        """Return the bound on each row's alpha."""
        with np.errstate(over="ignore"):
            ceilings = float(C) * self.weights
        return ceilings if np.isinf(C) else ceilings.clip(np.finfo(float).tiny, LARGEST_CEILING)

    def name_pair(self, a: int, b: int) -> str:
        return "classes {!r} and {!r}".format(*self.labels[[a, b]].tolist())


def _class_weights(class_weight: Any, labels: NDArray[Any], totals: Any) -> NDArray[np.float64]:
    if class_weight is None:
        return np.ones(len(labels))
    if isinstance(class_weight, dict):
        weights = compute_class_weight(class_weight, classes=labels, y=labels)
        if not (np.isfinite(weights).all() and weights.min() >= 0):
            raise ValueError(f"class_weight must be finite and not negative, not {class_weight}.")
        return weights
    # Balanced, as if each row were repeated by its weight and a class without any were absent.
    share = totals.sum() / np.count_nonzero(totals)
    return np.divide(share, totals, out=np.ones(len(labels)), where=totals > 0)
