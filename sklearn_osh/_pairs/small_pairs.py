"""Pairs of small classes, solved in batches from kernel blocks that are computed once."""

import itertools
import threading

import numpy as np
from numpy.typing import NDArray

from .._nogil import Pulse
from .job import Inseparable, Job
from .solvers import SmallPairSolver

type Group = NDArray[np.int32]
# Rows of small classes whose kernel values are computed together.
GROUP_ROWS = 256


def solve_small_pairs(job: Job, classes: list[int]) -> None:
    """Solve every pair of these classes."""
    counts = job.ledger.layout.counts
    groups = _groups(classes, counts.tolist())
    areas = np.zeros(len(counts), dtype=np.int64)
    areas[classes] = counts[classes] ** 2
    shared = job.settings(), np.empty(areas.sum()), areas.cumsum() - areas
    local = threading.local()

    def solve(meeting: tuple[Group, Group]) -> None:
        if not hasattr(local, "solver"):
            pulse = Pulse(job.team.checkpoint)
            local.solver = SmallPairSolver(job.matrix, job.ledger, *shared, pulse)
        if inseparable := local.solver.solve(*meeting):
            raise Inseparable(*inseparable)
        n, m = map(len, meeting)
        job.advance(n * (n - 1) // 2 if meeting[0] is meeting[1] else n * m)

    job.team.map(solve, [(group, group) for group in groups])
    job.team.map(solve, list(itertools.combinations(groups, 2)))


def _groups(classes: list[int], counts: list[int]) -> list[Group]:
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
