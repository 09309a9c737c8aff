"""Fitting every pair: which are small enough to share their kernel blocks, and which are large."""

import itertools
from dataclasses import replace

import numpy as np

from .._kernels.gram import with_products
from .._kernels.kernels import CallableKernel, FormulaKernel, Kernel
from .._progress import progress_bar
from .._threads import thread_team
from .job import Job, Options
from .large_pairs import solve_large_pairs
from .ledger import Ledger
from .small_pairs import solve_small_pairs

# The limits of the named solvers. Their time grows with the cube of these.
MAX_LCP_ROWS = 2000
MAX_INTERIOR_POINT_SIDE = 5000
# Classes up to this size get their whole kernel matrix. Larger ones use too little of it, unless
# they have as many features as rows, when most rows become support vectors.
SMALL_CLASS, WIDE_CLASS = 160, 1024
# So few wide classes have too few blocks to keep the threads busy.
FEW_CLASSES = 3


def fit_pairs(kernel: Kernel, ledger: Ledger, options: Options) -> None:
    """Solve every pair of classes that have rows, starting from the ledger's coefficients."""
    counts = ledger.layout.counts.tolist()
    _check_size(kernel, sum(sorted(counts)[-2:]), options.solver)
    live = [c for c, count in enumerate(counts) if count]
    # A user's function need not be safe on threads.
    n_jobs = 1 if isinstance(kernel, CallableKernel) else options.n_jobs
    title = "Refining" if options.refining else "Fitting"
    with (
        thread_team(n_jobs) as team,
        progress_bar(title, len(live) * (len(live) - 1) // 2, options.verbose) as advance,
    ):
        job = Job(kernel, kernel.among(options.cache_bytes / 2), ledger, options, team, advance)
        limit = _largest_small_class(job)
        small = [c for c in live if counts[c] <= limit]
        large = [c for c in live if counts[c] > limit]
        if len(small) > 1:
            if not large and len(small) <= FEW_CLASSES and max(counts) > SMALL_CLASS:
                job = _with_stored_products(job)
            solve_small_pairs(job, small)
        if large:
            pairs = [*itertools.combinations(large, 2), *itertools.product(small, large)]
            solve_large_pairs(job, [(min(pair), max(pair)) for pair in pairs])


def _with_stored_products(job: Job) -> Job:
    """Return the job with all inner products computed first, by all threads."""
    kernel, budget = job.kernel, job.options.cache_bytes / 2
    if not isinstance(kernel, FormulaKernel) or kernel.centred.stored:
        return job
    points = with_products(kernel.centred, np.zeros(len(kernel.points), int), budget, job.team)
    return replace(job, matrix=replace(kernel, points=points).among(budget))


def _largest_small_class(job: Job) -> int:
    solver = job.options.solver
    if solver == "lcp":
        return MAX_LCP_ROWS
    if solver == "interior-point" or (solver == "smo" and job.hard_margin):
        return 0  # these take more than one method to a pair
    wide = job.kernel.points.n_features if isinstance(job.kernel, FormulaKernel) else 0
    if wide <= SMALL_CLASS:
        return SMALL_CLASS
    limit, counts = min(wide, WIDE_CLASS), job.ledger.layout.counts.astype(float)
    # Each class's own block is kept, and a pair in hand takes five more.
    blocks = counts[counts <= limit] ** 2
    fits = 8 * (blocks.sum() + 5 * blocks.max(initial=0)) <= job.options.cache_bytes
    return limit if fits else SMALL_CLASS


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
