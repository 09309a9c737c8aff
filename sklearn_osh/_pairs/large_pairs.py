"""Large pairs, solved one to a thread or on several, with a change of method where one stalls."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._dual.decomposition import Decomposition
from .._dual.interior_point import MAX_STEPS, interior_point
from .._dual.problem import Method, Status
from .._kernels.kernels import is_linear
from .._nogil import Pulse
from .job import Inseparable, Job
from .solvers import solve_large_pair

# After a stall, "auto" turns to the interior point if a linear kernel has no more features.
FEW_FEATURES = 1000
# The cache is cut into at most this many shares. The model must not depend on the threads, so
# neither may a share.
CACHE_SHARES = 4


def solve_large_pairs(job: Job, pairs: list[tuple[int, int]]) -> None:
    """Solve these pairs, largest first."""
    counts, cache = job.ledger.layout.counts.tolist(), job.options.cache_bytes
    pairs = sorted(pairs, key=lambda pair: -counts[pair[0]] - counts[pair[1]])
    n_rows = sum(counts[c] for c in pairs[0])
    budget = min(8 * (n_rows + 32) ** 2, cache / min(len(pairs), CACHE_SHARES))
    at_once = min(job.team.size, len(pairs), round(cache // budget))
    local = threading.local()

    def solve(pair: tuple[int, int]) -> None:
        if not hasattr(local, "worker"):
            local.worker = _Worker(job, budget, job.team.size // at_once)
        local.worker.solve(*pair)

    job.team.map(solve, pairs, at_once)


class _Worker:
    """One thread's way through large pairs."""

    def __init__(self, job: Job, budget: float, n_threads: int) -> None:
        self.job, self.ledger, self.layout = job, job.ledger, job.ledger.layout
        self.progress = _Progress(job)
        self.decomposition = Decomposition(
            job.matrix, self.layout.n_pairs, budget, job.team, n_threads, self.progress.pulse
        )

    def solve(self, a: int, b: int) -> None:
        """Solve a pair for the job's ledger and each later one."""
        self.ledger = self.job.ledger
        self.solve_once(a, b)
        while self.ledger.later is not None:
            is_solved, self.ledger = self.ledger.hand_on(a, b), self.ledger.later
            if not is_solved:
                self.solve_once(a, b)
        self.progress.finish_pair()

    def solve_once(self, a: int, b: int) -> None:
        job, solver = self.job, self.job.options.solver
        if solver == "interior-point":
            status = self.from_interior_point(a, b)
        elif solver == "smo" and job.hard_margin:
            status = self.by_smo_if_separable(a, b)
        else:
            has_way_out = (
                solver == "auto"
                and not job.hard_margin
                and is_linear(job.kernel)
                and job.kernel.points.n_features <= FEW_FEATURES
            )
            status = self.attempt(a, b, stop_on_stall=has_way_out)
            if status == Status.STALLED:
                status = self.from_interior_point(a, b, self.decomposition.contenders())
        if status == Status.INSEPARABLE:
            raise Inseparable(a, b)

    def attempt(self, a: int, b: int, **changes: Any) -> int:
        settings = self.job.settings(max_steps=self.left(a, b), **changes)
        return solve_large_pair(self.decomposition, self.ledger, a, b, settings)

    def left(self, a: int, b: int) -> int:
        """Return how many steps `max_iter` still allows the pair, or -1."""
        allowed = self.job.options.max_iter
        taken = self.ledger.certificates["steps"][self.layout.number(a, b)]
        return -1 if allowed < 0 else max(allowed - taken, 0)

    def from_interior_point(self, a: int, b: int, among: NDArray | slice = slice(None)) -> int:
        """Solve `among` the pair's rows, the others being at zero, and then pivot on all."""
        lines, rows = (index[among] for index in self.layout.cells(a, b))
        X = self.job.kernel.operand.points.take(rows).matrix()
        y = np.repeat([1.0, -1.0], self.layout.counts[[a, b]])[among]
        allowed = MAX_STEPS if self.left(a, b) < 0 else self.left(a, b)
        coef, steps = interior_point(X, y, self.ledger.ceilings[rows], self.job.team, allowed)
        self.ledger.coef[lines, rows] = coef
        self.ledger.certificates["steps"][self.layout.number(a, b)] += steps
        return self.attempt(a, b, method=Method.PIVOTING)

    def by_smo_if_separable(self, a: int, b: int) -> int:
        """SMO cannot tell a narrow margin from none, so at a stall pivoting is asked."""
        status = self.attempt(a, b, stop_on_stall=True)
        if status != Status.STALLED:
            return status
        cells = self.layout.cells(a, b)
        reached = self.ledger.coef[cells]
        if self.attempt(a, b, method=Method.PIVOTING) == Status.INSEPARABLE:
            return Status.INSEPARABLE
        self.ledger.coef[cells] = reached
        return self.attempt(a, b)


class _Progress:
    """Passes a solver's progress within a pair on to the bar."""

    def __init__(self, job: Job) -> None:
        self.job, self.shown, self.pulse = job, 0.0, Pulse(self.beat)

    def beat(self) -> None:
        self.job.team.checkpoint()
        self.job.advance(self.pulse.progress - self.shown)
        self.shown = self.pulse.progress

    def finish_pair(self) -> None:
        self.job.advance(1 - self.shown)
        self.shown = self.pulse.progress = 0.0
