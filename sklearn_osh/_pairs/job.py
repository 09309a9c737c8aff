"""What all the solvers of one fit share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._dual.problem import Method
from .._kernels.matrices import KernelMatrix
from .._threads import Team
from .ledger import Ledger

METHODS = {
    "auto": Method.AUTO,
    "smo": Method.SMO,
    "lcp": Method.PIVOTING,
    "interior-point": Method.PIVOTING,  # which finishes what the interior point starts
}
# Up to this many rows in all, pivoting polishes every answer, in a time that goes unnoticed.
POLISHED_ROWS = 512


@dataclass(frozen=True)
class Options:
    """How to solve the pairs."""

    solver: str
    tol: float
    max_iter: int
    shrinking: bool
    cache_bytes: float
    n_jobs: int | None
    verbose: bool
    refining: bool = False


class Inseparable(Exception):
    """Two classes, whose numbers are the arguments, have no hard margin."""


@dataclass(frozen=True)
class Job:
    """A kernel and its matrix, a ledger for the answers, and a bar to `advance` by pairs."""

    kernel: Any
    matrix: KernelMatrix
    ledger: Ledger
    options: Options
    team: Team
    advance: Callable[[float], None]

    @property
    def hard_margin(self) -> bool:
        return bool(np.isinf(self.ledger.ceilings[0]))

    def settings(self, **changes: Any) -> dict[str, Any]:
        """Return the `Settings` for a compiled solver."""
        options = self.options
        # In a second pass, SMO would only chase rounding.
        solver = "lcp" if options.refining and options.solver == "auto" else options.solver
        return {
            "tol": options.tol,
            "method": METHODS[solver],
            "max_steps": options.max_iter,
            "stop_on_stall": False,
            "shrinking": options.shrinking,
            "polish": solver == "auto" and len(self.ledger.ceilings) <= POLISHED_ROWS,
            "exact_margin": self.ledger.later is None,
        } | changes
