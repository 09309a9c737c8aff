"""A grid search for the support vector classifier."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.metrics import check_scoring
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._kernels.functions import FORMULAS, resolve_gamma
from .._kernels.points import Points
from .._validation import all_or_nothing, check_n_jobs, check_weights
from .classifier import OSHClassifier
from .cross_validation import CrossValidation, accuracy, score_all
from .routing import declines_weights, weight_argument
from .samples import check_training_set
from .search_results import tabulate
from .wrapper import WrapperMixin

# The default grid. Gamma is in units of "scale", and so is a linear kernel's C.
DEFAULT_C = (0.1, 1.0, 10.0, 100.0, 1000.0)
DEFAULT_GAMMA = (1 / 16, 1 / 4, 1.0, 4.0, 16.0)


def _refits(search: OSHClassifierCV) -> bool:
    if not search.refit:
        raise AttributeError("With refit=False there is no model. Fit one with best_params_.")
    return True


class OSHClassifierCV(WrapperMixin, MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """An :class:`OSHClassifier` with its settings chosen by cross-validation.

    It is :class:`~sklearn.model_selection.GridSearchCV` with the same scores, up to `tol`, but
    faster: inner products are computed once for all folds and kernels, and each fit starts from the
    one with the next smaller C.

    As a pipeline's last step it validates on rows that the earlier steps were fitted on. If those
    steps use the labels, or have settings to search, put GridSearchCV around the pipeline instead.

    Parameters
    ----------
    estimator : OSHClassifier, default=None
        The settings that are not searched; None is ``OSHClassifier()``. Its `cache_size` is for the
        whole search, in each process.
    param_grid : dict or list of dicts, default=None
        The values to try for each setting. None tries C from 0.1 to 1000, and gamma from 1/16 to 16
        times "scale"; for a linear kernel, C in units of "scale".
    cv : int, splitter or iterable of (train, test), default=None
        The folds; None is five stratified ones.
    scoring : str, callable, list or dict, default=None
        One scorer or several, as for GridSearchCV; None is accuracy.
    refit : bool, str or callable, default=True
        Whether to fit the best candidate on all rows. With several scorers, the name of the one
        that decides. A callable takes `cv_results_` and returns the best candidate's index.
    n_jobs : int, default=None
        The number of threads; None is the estimator's. Inside :class:`joblib.parallel_config`, the
        folds go to that back end's workers, and each uses this many.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    cv_results_ : dict of ndarrays
        Each candidate's settings, scores and times. A fit that fails scores NaN, with a warning.
    best_estimator_ : OSHClassifier
        The best candidate, fitted on all rows, unless ``refit=False``.
    best_params_ : dict
        Its settings. This and the next two are absent with several scorers and ``refit=False``.
    best_index_ : int
        Its place in `cv_results_`.
    best_score_ : float
        Its mean score, unless `refit` is a callable.
    multimetric_ : bool
        Whether there are several scores.
    n_splits_ : int
        The number of folds.
    refit_time_ : float
        The seconds that the last fit took, unless ``refit=False``.
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_osh import OSHClassifierCV
    >>> X, y = load_iris(return_X_y=True)
    >>> search = OSHClassifierCV(param_grid={"kernel": ["linear", "rbf"], "C": [1, 10]}).fit(X, y)
    >>> search.best_params_, round(search.best_score_, 3)
    ({'C': 1, 'kernel': 'linear'}, 0.98)
    """

    def __init__(
        self,
        estimator: OSHClassifier | None = None,
        param_grid: dict[str, Any] | list[dict[str, Any]] | None = None,
        *,
        cv: Any = None,
        scoring: Any = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.cv = cv
        self.scoring = scoring
        self.refit = refit
        self.n_jobs = n_jobs
        self.verbose = verbose

    @all_or_nothing
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Score every candidate on every fold, and fit the best on all rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples, in any form that :meth:`OSHClassifier.fit` takes.
        y : array-like of shape (n_samples,)
            Their class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            Weights, for fitting and for scoring.
        groups : array-like of shape (n_samples,), default=None
            Group labels for the splitter.

        Returns
        -------
        self : OSHClassifierCV
            The fitted search.
        """
        self.__dict__ = {name: value for name, value in vars(self).items() if name[-1] != "_"}
        search = self._prepare(X, y, sample_weight)
        splits = check_cv(self.cv, search.y, classifier=True).split(search.X, search.y, groups)
        rows = np.arange(len(search.y))
        folds = [(rows[train], rows[test]) for train, test in splits]  # these may be masks
        if not (folds and search.candidates):
            raise ValueError("There is nothing to search: cv or param_grid is empty.")
        self.cv_results_ = tabulate(search.candidates, search.run(folds, self.verbose))
        self.classes_, self.n_splits_ = np.unique(search.y), len(folds)
        self.multimetric_ = self._lists_scorers or "rank_test_score" not in self.cv_results_
        if self.refit or not self.multimetric_:
            self._choose_best()
        if self.refit:
            start = time.perf_counter()
            best = clone(search.estimator).set_params(**clone(self.best_params_, safe=False))
            best.n_jobs = search.n_jobs
            self.best_estimator_ = best.fit(X, search.y, **weight_argument(best, sample_weight))
            self.refit_time_ = time.perf_counter() - start
        return self

    @available_if(_refits)
    def predict(self, X: Any) -> NDArray[Any]:
        """Return the best model's labels.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            The predicted labels.
        """
        check_is_fitted(self)
        return self.best_estimator_.predict(X)

    @available_if(_refits)
    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return the best model's scores.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples.

        Returns
        -------
        scores : ndarray
            As from :meth:`OSHClassifier.decision_function`.
        """
        check_is_fitted(self)
        return self.best_estimator_.decision_function(X)

    @available_if(_refits)
    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Any:
        """Judge the best model by the scorer that chose it.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples.
        y : array-like of shape (n_samples,)
            Their true labels.
        sample_weight : array-like of shape (n_samples,), default=None
            Their weights.

        Returns
        -------
        score : float
            The score; a dict of all scores if there are several and `refit` is a callable.
        """
        check_is_fitted(self)
        scores = score_all(self._scorers(), self.best_estimator_, X, y, sample_weight)
        return scores.get(self._deciding_score, scores)

    @property
    def scorer_(self) -> Any:
        """The scorer, or a dict of them if `scoring` lists several."""
        check_is_fitted(self)
        return self._scorers() if self._lists_scorers else self._scorers()["score"]

    def _default_estimator(self) -> OSHClassifier:
        return OSHClassifier()

    def _consumers(self, method: str) -> list[tuple[Any, str]]:
        scorers = [(scorer, "score") for scorer in self._scorers().values()]
        if method == "score":
            return scorers
        return [*scorers, (self._estimator(), "fit"), (self.cv, "split")]

    def _prepare(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None) -> CrossValidation:
        """Check the settings and the input, and describe the search."""
        estimator = self._estimator()
        if type(estimator) is not OSHClassifier:
            raise ValueError(
                f"estimator must be an OSHClassifier, not {estimator!r}. GridSearchCV takes others."
            )
        check_n_jobs(self.n_jobs)
        scorers = self._scorers()
        # Every scorer is asked, so that one with an alias is refused before the first fit.
        asked = [] if sample_weight is None else scorers.values()
        declining = [scorer for scorer in asked if declines_weights(scorer, "score")]
        if self.scoring in (None, "accuracy") and not declining:
            scorers = {"score": accuracy}
        if self._lists_scorers and self.refit:
            self._check_refit(list(scorers))
        candidates = list(ParameterGrid({} if self.param_grid is None else self.param_grid))
        names = {name.partition("__")[0] for candidate in candidates for name in candidate}
        if unknown := names - set(estimator.get_params()):
            raise ValueError(f"param_grid names {sorted(unknown)}, which OSHClassifier lacks.")
        kernels = [candidate.get("kernel", estimator.kernel) for candidate in candidates]
        kernel = next((k for k in kernels if k in FORMULAS), (kernels or [estimator.kernel])[0])
        samples, labels = check_training_set(self, X, y, kernel)
        points = Points.of(samples) if kernel in FORMULAS else None
        weights = check_weights(sample_weight, len(labels))
        if self.param_grid is None:
            candidates = list(ParameterGrid(_default_grid(kernel, points, weights)))
        n_jobs = estimator.n_jobs if self.n_jobs is None else self.n_jobs
        scorings = self.scoring.values() if isinstance(self.scoring, dict) else [self.scoring]
        # A user's functions need not be safe on threads.
        return CrossValidation(
            estimator,
            candidates,
            scorers,
            indexable(X)[0],
            points,
            labels,
            None if sample_weight is None else weights,
            n_jobs=1 if any(map(callable, kernels)) else n_jobs,
            has_own_scorers=any(map(callable, scorings)),
        )

    def _scorers(self) -> dict[str, Any]:
        named = {"score": self.scoring}
        if self._lists_scorers:
            check_scoring(self._estimator(), self.scoring)
            is_named = isinstance(self.scoring, dict)
            named = self.scoring if is_named else {name: name for name in self.scoring}
        return {name: check_scoring(self._estimator(), scoring) for name, scoring in named.items()}

    def _check_refit(self, names: list[str]) -> None:
        if not (callable(self.refit) or self.refit in names):
            raise ValueError(
                f"With several scorers, refit must be one of {names}, a callable or False, not "
                f"{self.refit!r}."
            )

    def _choose_best(self) -> None:
        results = self.cv_results_
        if callable(self.refit):
            self.best_index_ = range(len(results["params"]))[self.refit(results)]
        else:
            if self.multimetric_:
                prefix = "rank_test_"
                self._check_refit([k.removeprefix(prefix) for k in results if k.startswith(prefix)])
            self.best_index_ = int(results[f"rank_test_{self._deciding_score}"].argmin())
            self.best_score_ = float(results[f"mean_test_{self._deciding_score}"][self.best_index_])
        self.best_params_ = results["params"][self.best_index_]

    @property
    def _lists_scorers(self) -> bool:
        return isinstance(self.scoring, list | tuple | set | dict)

    @property
    def _deciding_score(self) -> Any:
        return self.refit if self.multimetric_ else "score"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = replace(get_tags(self._estimator()).input_tags)
        return tags


def _default_grid(kernel: Any, points: Points | None, weights: NDArray[np.float64]) -> Any:
    if points is None:
        return {"C": DEFAULT_C}
    scale = resolve_gamma("scale", points, weights)
    if kernel == "linear":
        return {"C": [scale * C for C in DEFAULT_C]}
    return {"C": DEFAULT_C, "gamma": [scale * gamma for gamma in DEFAULT_GAMMA]}
