"""Pontil and Verri's knockout tournament among classes."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone, is_regressor
from sklearn.dummy import DummyClassifier
from sklearn.utils import Bunch, Tags, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from .._indexing import count_rows, take_rows
from .._pairs.knockout import Fixture, Knockout, standings
from .._pairs.layout import Layout
from .._progress import progress_bar
from .._validation import all_or_nothing, check_n_jobs, check_weights
from .classifier import OSHClassifier
from .routing import declines_weights, weight_argument
from .wrapper import WrapperMixin


def _has_scores(tournament: TournamentMulticlass) -> bool:
    estimator = tournament._estimator()
    return hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")


class TournamentMulticlass(WrapperMixin, MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """A two-class model for each pair of classes, and a knockout tournament to predict.

    A sample plays n_classes - 1 matches, not one for every pair. Classes enter in the order of
    `classes_`, neighbours meet, and an odd one out at the end has a bye. A match is decided by the
    sign of the pair's `decision_function`, or else by `predict_proba`, or else by `predict`; a draw
    goes to the earlier class.

    Parameters
    ----------
    estimator : classifier, default=None
        The model for each pair; None is ``OSHClassifier(kernel="linear")``. An
        :class:`OSHClassifier` fits all pairs together, much faster, and resolves ``gamma="scale"``
        and `class_weight` once on all rows.
    n_jobs : int, default=None
        The number of joblib jobs; for an :class:`OSHClassifier`, of threads, unless None.
    verbose : bool, default=False
        Whether to show a progress bar in `fit`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    estimators_ : sequence of classifiers
        The models of the pairs (0, 1), (0, 2), ..., (1, 2), ... For an :class:`OSHClassifier` they
        are built on demand, and their `support_` indexes the whole of X.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had names that are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_osh import TournamentMulticlass
    >>> X, y = load_iris(return_X_y=True)
    >>> tournament = TournamentMulticlass().fit(X, y)
    >>> tournament.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    >>> bracket = tournament.matches(X[[100]])
    >>> bracket.first, bracket.second, bracket.winner
    (array([[0, 1]]), array([[1, 2]]), array([[1, 2]]))
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs
        self.verbose = verbose

    @all_or_nothing
    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit a model for each pair of classes.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, ...)
            The samples, in any form that the estimator takes.
        y : array-like of shape (n_samples,)
            Their class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            Weights for the estimator, or for a pipeline's last step.

        Returns
        -------
        self : TournamentMulticlass
            The fitted tournament.
        """
        check_n_jobs(self.n_jobs)
        estimator = self._estimator()
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")) or is_regressor(
            estimator
        ):
            raise ValueError(f"estimator must be a classifier, not {estimator!r}.")
        self._shared: OSHClassifier | None = None
        self._separate: list[Any] = []
        self._pair_rows: list[NDArray[np.intp]] = []
        if type(estimator) is OSHClassifier:
            model = estimator if self.estimator is None else clone(estimator)
            self._fit_together(model, X, y, sample_weight)
        else:
            self._fit_separately(estimator, X, y, sample_weight)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each sample's champion.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, ...)
            The samples.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            The predicted labels.
        """
        champions = self._play("champions", X)
        return self.classes_[champions]

    @available_if(_has_scores)
    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Score each class by its match against the champion. The largest score is the champion's.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, ...)
            The samples.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_classes) or (n_samples,)
            Each class's score against the champion, capped at zero, and for the champion its
            narrowest win. With two classes, the one match's score.
        """
        check_is_fitted(self)
        if len(self.classes_) == 2:
            return self.matches(X).score[:, 0]
        return standings(self._play("against_champions", X))

    def matches(self, X: Any) -> Bunch:
        """Return each sample's bracket, round by round; the last column is the final.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, ...)
            The samples.

        Returns
        -------
        bracket : :class:`~sklearn.utils.Bunch`
            Four arrays of shape (n_samples, n_classes - 1): the labels of the `first` player, the
            `second` and the `winner`, and the `score`, which is positive if the second wins. A
            model that only predicts scores 1 or -1.
        """
        brackets = self._play("brackets", X)
        labels = {name: self.classes_[brackets[name]] for name in ("first", "second", "winner")}
        return Bunch(**labels, score=brackets["score"].copy())

    @property
    def estimators_(self) -> Sequence[Any]:
        """The model of each pair."""
        check_is_fitted(self)
        return self._separate if self._shared is None else _PairModels(self._shared)

    def _default_estimator(self) -> OSHClassifier:
        return OSHClassifier(kernel="linear")

    def _fit_together(self, model: OSHClassifier, X: Any, y: Any, sample_weight: Any) -> None:
        model.n_jobs = model.n_jobs if self.n_jobs is None else self.n_jobs
        model.verbose = model.verbose or self.verbose
        self._shared = model.fit(X, y, **weight_argument(model, sample_weight))
        for name in ("classes_", "n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
            if hasattr(model, name):
                setattr(self, name, getattr(model, name))

    def _fit_separately(self, estimator: Any, X: Any, y: Any, sample_weight: Any) -> None:
        X, y = indexable(X, validate_data(self, y=y))
        validate_data(self, X, skip_check_array=True)
        check_classification_targets(y)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"y holds {len(self.classes_)} class, but at least 2 are needed.")
        is_weighted = sample_weight is not None and not declines_weights(estimator, "fit")
        weights = check_weights(sample_weight, len(y)) if is_weighted else None
        totals = np.bincount(numbers, weights)
        members = np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum())
        pairs = list(itertools.combinations(range(len(totals)), 2))
        if pairwise := get_tags(estimator).input_tags.pairwise:
            X = X if hasattr(X, "tocsr") else np.asarray(X)
            if X.shape != (len(y), len(y)):
                raise ValueError(f"A precomputed kernel must be square, but X has shape {X.shape}.")

        def task(a: int, b: int) -> Any:
            rows = np.sort(np.concatenate([members[a], members[b]]))
            samples = take_rows(X, rows)
            if pairwise:
                samples = samples[:, rows]
                self._pair_rows.append(rows)
            if not (totals[a] and totals[b]):  # a class without weight loses by default
                walkover = self.classes_[[b if totals[b] else a]]
                dummy = DummyClassifier(strategy="constant", constant=walkover)
                return _task(_fit, dummy, samples, y[rows], {})
            arguments = {} if weights is None else weight_argument(estimator, weights[rows])
            return _task(_fit, estimator, samples, y[rows], arguments)

        with progress_bar("Fitting", len(pairs), self.verbose) as advance:
            for model in Parallel(self.n_jobs, return_as="generator")(
                itertools.starmap(task, pairs)
            ):
                self._separate.append(model)
                advance(1)
        # A list's items, such as a text's tokens, are features only if the models count them.
        models = (model for model in self._separate if type(model) is not DummyClassifier)
        if not (hasattr(X, "shape") or any(hasattr(model, "n_features_in_") for model in models)):
            self.__dict__.pop("n_features_in_", None)

    def _play(self, result: str, X: Any) -> Any:
        """Return the knockout's "champions", "brackets" or "against_champions"."""
        check_is_fitted(self)
        if (model := self._shared) is not None:
            n_jobs = model.n_jobs if self.n_jobs is None else self.n_jobs
            return getattr(model._judge, result)(model._check_samples(X), n_jobs)
        (X,) = indexable(X)
        if self._pair_rows and not hasattr(X, "tocsr"):
            X = np.asarray(X)
        if np.ndim(X) != 1 if hasattr(X, "shape") else hasattr(self, "n_features_in_"):
            validate_data(self, X, reset=False, skip_check_array=True)
        if count_rows(X) == 0:
            raise ValueError("X holds 0 samples, but at least 1 is needed.")
        layout = Layout(np.ones(len(self.classes_), dtype=int))

        def task(a: int, b: int, rows: NDArray[np.intp]) -> Any:
            pair, samples = layout.number(a, b), take_rows(X, rows)
            if self._pair_rows:
                samples = samples[:, self._pair_rows[pair]]
            return _task(_score, self._separate[pair], samples, self.classes_[b])

        def score(fixtures: list[Fixture]) -> Any:
            return Parallel(self.n_jobs, prefer="threads")(itertools.starmap(task, fixtures))

        return getattr(Knockout(count_rows(X), len(self.classes_), score), result)()

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self._estimator()).input_tags
        for name in ("pairwise", "sparse", "allow_nan", "positive_only"):
            setattr(tags.input_tags, name, getattr(inner, name))
        return tags


class _PairModels(Sequence[OSHClassifier]):
    """The two-class models within a fitted classifier, each built when it is asked for."""

    def __init__(self, model: OSHClassifier) -> None:
        self._model = model

    def __len__(self) -> int:
        return len(self._model.intercept_)

    def __getitem__(self, pair: Any) -> Any:
        if isinstance(pair, slice):
            return [self[number] for number in range(len(self))[pair]]
        firsts, seconds = self._model._judge.layout.pairs
        return self._model._pair_model(firsts[pair], seconds[pair])


def _task(function: Any, *arguments: Any) -> Any:
    """Return a joblib task that holds its data. Dask would keep arguments on one mortal worker."""
    return delayed(partial(function, *arguments))()


def _fit(estimator: Any, X: Any, y: NDArray[Any], arguments: dict[str, Any]) -> Any:
    return clone(estimator).fit(X, y, **arguments)


def _score(model: Any, X: Any, second: Any) -> NDArray[np.float64]:
    """Return a pair's scores, which are positive for its `second` class."""
    if hasattr(model, "decision_function"):
        return np.ravel(model.decision_function(X))
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X) @ [-1.0, 1.0]
    return np.where(model.predict(X) == second, 1.0, -1.0)
