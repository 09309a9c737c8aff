"""Fitting every pair: which solver takes it, on which thread, and what follows a stall."""

import itertools
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._dual.decomposition import Decomposition
from .._dual.interior_point import MAX_STEPS, interior_point
from .._dual.problem import Method, Status
from .._kernels.kernels import CallableKernel, FormulaKernel, Kernel, is_linear
from .._nogil import Pulse
from .._progress import progress_bar
from .._threads import Team, thread_team
from .ledger import Ledger
from .solvers import LargePairSolver, SmallPairSolver

METHODS = {
    "auto": Method.AUTO,
    "smo": Method.SMO,
    "lcp": Method.PIVOTING,
    "interior-point": Method.PIVOTING,  # which finishes what the interior point starts
}
# The limits of the named solvers. Their time grows with the cube of these.
MAX_LCP_ROWS = 2000
MAX_INTERIOR_POINT_SIDE = 5000
# After a stall, "auto" turns to the interior point if a linear kernel has no more features.
FEW_FEATURES = 1000
# Classes up to this size get their whole kernel matrix. Larger ones use too little of it, unless
# they have as many features as rows, when most rows become support vectors.
SMALL_CLASS, WIDE_CLASS = 160, 1024
# Rows of small classes whose kernel values are computed together.
GROUP_ROWS = 256
# Up to this many rows in all, pivoting polishes every answer, in a time that goes unnoticed.
POLISHED_ROWS = 512
# The cache is cut into at most this many shares. The model must not depend on the threads, so
# neither may a share.
CACHE_SHARES = 4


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


class Inseparable(Exception):
    """Two classes, whose numbers are the arguments, have no hard margin."""


def fit_pairs(kernel: Kernel, ledger: Ledger, options: Options) -> None:
    """Solve every pair of classes that have rows, starting from the ledger's coefficients."""
    counts = ledger.layout.counts
    _check_size(kernel, int(np.sort(counts)[-2:].sum()), options.solver)
    n_live = int(np.count_nonzero(counts))
    # A user's function need not be safe on threads.
    n_jobs = 1 if isinstance(kernel, CallableKernel) else options.n_jobs
    with (
        thread_team(n_jobs) as team,
        progress_bar("Fitting", n_live * (n_live - 1) // 2, options.verbose) as advance,
    ):
        _Training(kernel, ledger, options, team, advance).run()


def _check_size(kernel: Kernel, n_rows: int, solver: str) -> None:
    if solver == "lcp" and n_rows > MAX_LCP_ROWS:
        raise ValueError(
            f"solver='lcp' takes up to {MAX_LCP_ROWS} rows in a pair of classes, but the largest "
            f"pair has {n_rows}. Use solver='auto', which pivots wherever that helps."
        )
    if solver == "interior-point" and isinstance(kernel, FormulaKernel):
        n_features = kernel.points.n_features
        if min(n_rows, n_features) > MAX_INTERIOR_POINT_SIDE:
            raise ValueError(
                f"solver='interior-point' needs at most {MAX_INTERIOR_POINT_SIDE} features or rows "
                f"in a pair, but there are {n_features} and {n_rows}. Use solver='auto'."
            )


@dataclass
class _Training:
    kernel: Any
    ledger: Ledger
    options: Options
    team: Team
    advance: Callable[[float], None]

    def __post_init__(self) -> None:
        self.layout, self.counts = self.ledger.layout, self.ledger.layout.counts.tolist()
        self.matrix = self.kernel.among(self.options.cache_bytes / 2)
        self.hard_margin = bool(np.isinf(self.ledger.ceilings[0]))

    def run(self) -> None:
        live = [c for c, count in enumerate(self.counts) if count]
        largest_small = self.largest_small_class()
        small = [c for c in live if self.counts[c] <= largest_small]
        large = [c for c in live if self.counts[c] > largest_small]
        if len(small) > 1:
            self.solve_small_pairs(small)
        if large:
            pairs = [*itertools.combinations(large, 2), *itertools.product(small, large)]
            self.solve_large_pairs([(min(pair), max(pair)) for pair in pairs])

    def largest_small_class(self) -> int:
        if self.options.solver == "lcp":
            return MAX_LCP_ROWS
        if self.options.solver == "interior-point" or (
            self.options.solver == "smo" and self.hard_margin
        ):
            return 0  # these take more than one method to a pair
        wide = self.kernel.points.n_features if isinstance(self.kernel, FormulaKernel) else 0
        return max(SMALL_CLASS, min(wide, WIDE_CLASS))

    def settings(self, **changes: Any) -> dict[str, Any]:
        options = self.options
        return {
            "tol": options.tol,
            "method": METHODS[options.solver],
            "max_steps": options.max_iter,
            "stop_on_stall": False,
            "shrinking": options.shrinking,
            "polish": options.solver == "auto" and len(self.ledger.ceilings) <= POLISHED_ROWS,
        } | changes

    def solve_small_pairs(self, classes: list[int]) -> None:
        groups = _groups(classes, self.counts)
        areas = np.zeros(len(self.counts), dtype=np.int64)
        areas[classes] = self.layout.counts[classes] ** 2
        shared = self.settings(), np.empty(areas.sum()), areas.cumsum() - areas
        local = threading.local()

        def solve(meeting: tuple[NDArray[np.int32], NDArray[np.int32]]) -> None:
            if not hasattr(local, "solver"):
                pulse = Pulse(self.team.checkpoint)
                local.solver = SmallPairSolver(self.matrix, self.ledger, *shared, pulse)
            if inseparable := local.solver.solve(*meeting):
                raise Inseparable(*inseparable)
            n, m = map(len, meeting)
            self.advance(n * (n - 1) // 2 if meeting[0] is meeting[1] else n * m)

        self.team.map(solve, [(group, group) for group in groups])
        self.team.map(solve, list(itertools.combinations(groups, 2)))

    def solve_large_pairs(self, pairs: list[tuple[int, int]]) -> None:
        pairs.sort(key=lambda pair: -self.counts[pair[0]] - self.counts[pair[1]])
        n_rows, cache = sum(self.counts[c] for c in pairs[0]), self.options.cache_bytes
        budget = min(8 * (n_rows + 32) ** 2, cache / min(len(pairs), CACHE_SHARES))
        at_once = min(self.team.size, len(pairs), round(cache // budget))
        local = threading.local()

        def solve(pair: tuple[int, int]) -> None:
            if not hasattr(local, "worker"):
                local.worker = _LargePairWorker(self, budget, self.team.size // at_once)
            local.worker.solve(*pair)

        self.team.map(solve, pairs, at_once)


class _LargePairWorker:
    """One thread's way through large pairs, changing method where a pair needs it."""

    def __init__(self, training: _Training, budget: float, n_threads: int) -> None:
        self.training, self.reported = training, _Reporter(training)
        decomposition = Decomposition(
            training.matrix,
            training.layout.n_pairs,
            budget,
            training.team,
            n_threads,
            self.reported.pulse,
        )
        self.solver = LargePairSolver(decomposition, training.ledger)

    def solve(self, a: int, b: int) -> None:
        training = self.training
        solver, kernel = training.options.solver, training.kernel
        if solver == "interior-point":
            status = self.from_interior_point(a, b)
        elif solver == "smo" and training.hard_margin:
            status = self.by_smo_if_separable(a, b)
        else:
            has_way_out = (
                solver == "auto"
                and not training.hard_margin
                and is_linear(kernel)
                and kernel.points.n_features <= FEW_FEATURES
            )
            status = self.attempt(a, b, stop_on_stall=has_way_out)
            if status == Status.STALLED:
                status = self.from_interior_point(a, b)
        if status == Status.INSEPARABLE:
            raise Inseparable(a, b)
        self.reported.finish_pair()

    def attempt(self, a: int, b: int, **changes: Any) -> int:
        return self.solver.solve(a, b, self.training.settings(max_steps=self.left(a, b), **changes))

    def left(self, a: int, b: int) -> int:
        """Return how many steps `max_iter` still allows the pair, or -1."""
        training = self.training
        taken = training.ledger.certificates["steps"][training.layout.number(a, b)]
        return -1 if training.options.max_iter < 0 else max(training.options.max_iter - taken, 0)

    def from_interior_point(self, a: int, b: int) -> int:
        training, ledger = self.training, self.training.ledger
        lines, rows = training.layout.cells(a, b)
        X = training.kernel.operand.points.take(rows).matrix()
        y = np.repeat([1.0, -1.0], training.layout.counts[[a, b]])
        allowed = MAX_STEPS if self.left(a, b) < 0 else self.left(a, b)
        coef, steps = interior_point(X, y, ledger.ceilings[rows], training.team, allowed)
        ledger.coef[lines, rows] = coef
        ledger.certificates["steps"][training.layout.number(a, b)] += steps
        return self.attempt(a, b, method=Method.PIVOTING)

    def by_smo_if_separable(self, a: int, b: int) -> int:
        """SMO cannot tell a narrow margin from none, so at a stall pivoting is asked."""
        status = self.attempt(a, b, stop_on_stall=True)
        if status != Status.STALLED:
            return status
        ledger, cells = self.training.ledger, self.training.layout.cells(a, b)
        reached = ledger.coef[cells]
        if self.attempt(a, b, method=Method.PIVOTING) == Status.INSEPARABLE:
            return Status.INSEPARABLE
        ledger.coef[cells] = reached
        return self.attempt(a, b)


class _Reporter:
    """Passes a solver's progress within a pair on to the bar."""

    def __init__(self, training: _Training) -> None:
        self.training, self.shown, self.pulse = training, 0.0, Pulse(self.beat)

    def beat(self) -> None:
        self.training.team.checkpoint()
        self.training.advance(self.pulse.progress - self.shown)
        self.shown = self.pulse.progress

    def finish_pair(self) -> None:
        self.training.advance(1 - self.shown)
        self.shown = self.pulse.progress = 0.0


def _groups(classes: list[int], counts: list[int]) -> list[NDArray[np.int32]]:
    """Cut classes into runs of at most GROUP_ROWS rows, or of one class."""
    groups: list[list[int]] = []
    n_rows = GROUP_ROWS
    for c in classes:
        if n_rows + counts[c] > GROUP_ROWS:
            groups.append([])
            n_rows = 0
        groups[-1].append(c)
        n_rows += counts[c]
    return [np.array(group, dtype=np.int32) for group in groups]
