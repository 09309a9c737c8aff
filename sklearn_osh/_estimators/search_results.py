"""A search's trials, laid out as GridSearchCV's `cv_results_`."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.exceptions import FitFailedWarning

from .cross_validation import Trial


def tabulate(candidates: list[dict[str, Any]], trials: list[list[Trial]]) -> dict[str, Any]:
    """Return the table for each fold's trials. A trial that failed scores NaN, with a warning."""
    _report_failures([trial for fold in trials for trial in fold])
    results: dict[str, Any] = {}

    def summarise(key: str, by_fold: list[list[float]]) -> None:
        values = np.array(by_fold).T.copy()
        results[f"mean_{key}"], results[f"std_{key}"] = values.mean(axis=1), values.std(axis=1)

    for key in ("fit_time", "score_time"):
        summarise(key, [[getattr(trial, key) for trial in fold] for fold in trials])
    for name in dict.fromkeys(name for candidate in candidates for name in candidate):
        results[f"param_{name}"] = _column(candidates, name)
    results["params"] = candidates
    for name in dict.fromkeys(name for fold in trials for trial in fold for name in trial.scores):
        scores = [[trial.scores.get(name, np.nan) for trial in fold] for fold in trials]
        results |= {f"split{k}_test_{name}": np.array(fold) for k, fold in enumerate(scores)}
        summarise(f"test_{name}", scores)
        means = np.nan_to_num(results[f"mean_test_{name}"], nan=-np.inf)
        results[f"rank_test_{name}"] = rankdata(-means, method="min").astype(np.int32)
    return results


def _column(candidates: list[dict[str, Any]], name: str) -> NDArray[Any]:
    """Return one parameter's values, masked where a candidate does not set it."""
    values = {k: candidate[name] for k, candidate in enumerate(candidates) if name in candidate}
    numeric = all(np.isscalar(value) and not isinstance(value, str) for value in values.values())
    dtype = np.array(list(values.values())).dtype if numeric else object
    column = np.ma.masked_all(len(candidates), dtype)
    for k, value in values.items():
        column[k] = value
    return column


def _report_failures(trials: list[Trial]) -> None:
    errors = [trial.error for trial in trials if trial.error is not None]
    reasons = "\n".join(dict.fromkeys(f"{type(error).__name__}: {error}" for error in errors))
    if len(errors) == len(trials):
        raise ValueError(f"All {len(trials)} fits failed.\n{reasons}") from errors[0]
    if errors:
        message = f"{len(errors)} of {len(trials)} fits failed, and score NaN.\n{reasons}"
        warnings.warn(message, FitFailedWarning, stacklevel=5)
