"""Fitting and scoring a grid's candidates on each fold, sharing what they have in common.

All fits read their inner products from one table. Candidates that differ only in C form a *path*,
which one model climbs, each fit starting from the last.
"""

import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed

from .._indexing import take_rows
from .._kernels.gram import with_products
from .._kernels.points import Points
from .._progress import progress_bar
from .._threads import slices, thread_team
from .classifier import MEGABYTE, OSHClassifier
from .routing import declines_weights
from .samples import check_training_set

type Fold = tuple[NDArray[np.intp], NDArray[np.intp]]
# The share of `cache_size` that the table of inner products may take.
TABLE_SHARE = 0.75
# The table pays if the fits' kernel matrices add up to this many times its size.
TABLE_REUSE = 3
# Values of C that are fitted at once, and bytes for their coefficients. More share more work, but
# take memory, and move the progress bar less often.
LONGEST_STAGE, STAGE_BYTES = 16, 2**24


@dataclass(frozen=True)
class Trial:
    """One candidate on one fold: its scores by name, or else the error that stopped it."""

    scores: dict[str, float]
    fit_time: float = 0.0
    score_time: float = 0.0
    error: Exception | None = None


@dataclass(frozen=True)
class CrossValidation:
    """`X` is as the user gave it; `points` are its rows, if a built-in kernel will need them."""

    estimator: OSHClassifier
    candidates: list[dict[str, Any]]
    scorers: dict[str, Any]
    X: Any
    points: Points | None
    y: NDArray[Any]
    weights: NDArray[np.float64] | None
    n_jobs: int | None
    has_own_scorers: bool

    def run(self, folds: list[Fold], verbose: bool) -> list[list[Trial]]:
        """Return each fold's trials. They run here, unless a joblib back end has been chosen."""
        with progress_bar("Searching", len(folds) * len(self.candidates), verbose) as advance:
            if effective_n_jobs(None) == 1:
                return self.try_folds(folds, advance)
            trials: list[list[Trial]] = []
            tasks = (delayed(self.try_folds)([fold]) for fold in folds)
            for done in Parallel(return_as="generator")(tasks):
                trials += done
                advance(len(self.candidates))
            return trials

    def try_folds(
        self, folds: list[Fold], advance: Callable[[float], None] = lambda _amount: None
    ) -> list[list[Trial]]:
        trials: list[list[Any]] = [[None] * len(self.candidates) for _ in folds]
        # Grids tend to list their costly values last, and those had better start first.
        paths = _paths(self.candidates)[::-1]
        tasks = [(fold, path) for path in paths for fold in range(len(folds))]
        config, budget = get_config(), self.estimator.cache_size * MEGABYTE
        n_values = len(self.candidates) * sum(len(train) ** 2 for train, _ in folds)
        turn = threading.Lock() if self.has_own_scorers else nullcontext()
        # scikit-learn swaps the process's warning filters, which threads could leave swapped.
        with thread_team(self.n_jobs) as team, warnings.catch_warnings():
            room = min(TABLE_SHARE * budget, 8 * n_values / TABLE_REUSE)
            points = self.points and with_products(self.points, self.y, room, team)
            if points and points.stored:
                budget -= points.stored.table.nbytes
            at_once = min(team.size, len(tasks))
            shares = {"n_jobs": team.size // at_once, "cache_size": budget / MEGABYTE / at_once}

            def walk(task: tuple[int, list[int]]) -> None:
                fold, path = task
                with config_context(**config):  # each thread has its own
                    walker = _Walker(self, folds[fold], points, shares, turn)
                    for number, trial in zip(path, walker.trials(path), strict=True):
                        trials[fold][number] = trial
                        advance(1)

            team.map(walk, tasks)
        return trials


class _Walker:
    """One model's way along a path, on one fold. It scores when it has its `turn`."""

    def __init__(
        self,
        search: CrossValidation,
        fold: Fold,
        points: Points | None,
        shares: dict[str, Any],
        turn: AbstractContextManager,
    ) -> None:
        self.search, (self.train, self.test), self.turn = search, fold, turn
        self.points = points and points.take(self.train)
        self.model, self.shares = clone(search.estimator), shares

    def trials(self, path: list[int]) -> Iterator[Trial]:
        """Yield a trial for each of a path's candidates. Those of one stage share its time."""
        candidates = [self.search.candidates[number] for number in path]
        try:
            self.prepare(candidates[0])
        except Exception as error:
            yield from [Trial({}, error=error)] * len(path)
            return
        for stage in self.stages([candidate.get("C", self.model.C) for candidate in candidates]):
            start, done = time.perf_counter(), []
            try:
                for trial in self.climb(stage):
                    done.append(trial)
            except Exception as error:
                done += [Trial({}, error=error)] * (len(stage) - len(done))
            fit_time = time.perf_counter() - start - sum(trial.score_time for trial in done)
            yield from (replace(trial, fit_time=fit_time / len(stage)) for trial in done)

    def prepare(self, candidate: dict[str, Any]) -> None:
        model, search = self.model, self.search
        model.set_params(**clone(candidate, safe=False) | self.shares | {"verbose": False})
        # With several optima, or a limit on steps, the answer would depend on the start.
        model.warm_start = model.kernel != "sigmoid" and model.max_iter == -1
        model._check_settings()
        self.X, self.y = check_training_set(
            model, self.samples(self.train), search.y[self.train], model.kernel
        )
        self.test_samples, self.weights = self.samples(self.test), np.ones(len(self.train))
        if search.weights is not None and not declines_weights(model, "fit"):
            self.weights = search.weights[self.train]

    def stages(self, rising_C: list[float]) -> list[list[float]]:
        """Cut a path into the runs that are fitted at once. A hard margin may fail on its own."""
        finite = [C for C in rising_C if np.isfinite(C)]
        fitting = STAGE_BYTES // (8 * len(np.unique(self.y)) * len(self.y)) + 1
        length = min(fitting, LONGEST_STAGE) if self.model.warm_start else 1
        stages = [finite[part] for part in slices(len(finite), length)]
        return stages + [[C] for C in rising_C[len(finite) :]]

    def climb(self, stage: list[float]) -> Iterator[Trial]:
        models = self.model._climb(self.X, self.y, self.weights, stage, self.points)
        trial = Trial({})
        for C, is_new in zip(stage, models, strict=True):
            self.model.C = C
            with self.turn:
                start = time.perf_counter()
                try:  # only a user's scorer can tell equal models apart
                    trial = Trial(self.score()) if is_new or self.search.has_own_scorers else trial
                except Exception as error:
                    trial = Trial({}, error=error)
                seconds = time.perf_counter() - start
            yield replace(trial, score_time=seconds)

    def score(self) -> dict[str, float]:
        search = self.search
        weights = None if search.weights is None else search.weights[self.test]
        return score_all(
            search.scorers, self.model, self.test_samples, search.y[self.test], weights
        )

    def samples(self, rows: NDArray[np.intp]) -> Any:
        X = take_rows(self.search.X, rows)
        return np.asarray(X)[:, self.train] if get_tags(self.model).input_tags.pairwise else X


def score_all(
    scorers: dict[str, Any], model: Any, X: Any, y: Any, weights: Any
) -> dict[str, float]:
    """Return a model's scores by name. One scorer may return several."""
    scores: dict[str, Any] = {}
    for name, scorer in scorers.items():
        value = _weighted_score(scorer, (model, X, y), weights)
        scores |= value if isinstance(value, dict) else {name: value}
    return {name: float(value) for name, value in scores.items()}


def accuracy(model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """Score checked labels. scikit-learn's scorer takes longer than a small fit to check them."""
    return np.average(model.predict(X) == y, weights=sample_weight)


def _weighted_score(scorer: Any, arguments: Sequence[Any], weights: Any) -> Any:
    if weights is not None and not declines_weights(scorer, "score"):
        try:
            return scorer(*arguments, sample_weight=weights)
        except TypeError as error:
            if "sample_weight" not in str(error):
                raise
            warnings.warn(f"{scorer} takes no sample_weight, so it is unweighted.", stacklevel=2)
    return scorer(*arguments)


def _paths(candidates: list[dict[str, Any]]) -> list[list[int]]:
    """Group the numbers of candidates that differ only in a valid C, by rising C."""
    paths: dict[Any, list[int]] = {}
    for number, candidate in enumerate(candidates):
        C = candidate.get("C")
        others = frozenset(
            (name, value if np.isscalar(value) else id(value))
            for name, value in candidate.items()
            if name != "C"
        )
        paths.setdefault(others if isinstance(C, Real) and float(C) > 0 else number, []).append(
            number
        )
    return [sorted(path, key=lambda n: candidates[n].get("C", 0)) for path in paths.values()]
