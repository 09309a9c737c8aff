"""Coefficients to start from, taken from an earlier fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .classes import Classes

# An answer with this share of its alphas at C says little of one whose C is so many times larger.
MOSTLY_BOUNDED, MUCH_WIDER = 0.85, 3


@dataclass(frozen=True)
class EarlierFit:
    """The coefficients of the caller's `rows` that were support vectors, and their `ceilings`."""

    rows: NDArray[np.int32]
    coef: NDArray[np.float64]
    ceilings: NDArray[np.float64]

    @property
    def bounded_share(self) -> float:
        """The share of the nonzero alphas that have reached C."""
        alphas = np.abs(self.coef)
        return float(np.count_nonzero(alphas == self.ceilings) / (np.count_nonzero(alphas) or 1))


def starting_coef(classes: Classes, earlier: EarlierFit | None) -> NDArray[np.float64]:
    """Return a start, which solvers make feasible, and drop if it is useless."""
    start = np.zeros((len(classes.labels) - 1, len(classes.rows)))
    if earlier is None or not len(earlier.rows):
        return start
    places = np.full(max(classes.rows.max(), earlier.rows.max()) + 1, -1)
    places[classes.rows] = np.arange(len(classes.rows))
    places = places[earlier.rows]
    is_much_wider = classes.ceilings[places[0]] / MUCH_WIDER >= earlier.ceilings[0]
    if not (is_much_wider and earlier.bounded_share > MOSTLY_BOUNDED):
        start[:, places[places >= 0]] = earlier.coef[:, places >= 0]
    return start
