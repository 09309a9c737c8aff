"""Coefficients to start from, taken from an earlier fit."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .classes import Classes
from .ledger import Ledger


@dataclass(frozen=True)
class EarlierFit:
    """The coefficients of the caller's `rows` that were support vectors, and their `ceilings`."""

    rows: NDArray[np.int32]
    coef: NDArray[np.float64]
    ceilings: NDArray[np.float64]

    def start(self, ledger: Ledger, classes: Classes) -> None:
        """Give a ledger its start, which solvers make feasible, and drop if it is useless."""
        places = np.full(self.rows.max(initial=classes.rows.max()) + 1, -1)
        places[classes.rows] = np.arange(len(classes.rows))
        places = places[self.rows]
        earlier, kept = Ledger(classes.layout, ledger.ceilings.copy(), ledger), places >= 0
        earlier.coef[:, places[kept]] = self.coef[:, kept]
        earlier.ceilings[places[kept]] = self.ceilings[kept]
        earlier.hand_all_on()
