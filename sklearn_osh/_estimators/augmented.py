"""A classifier trained on its images and on corrupted copies of them."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, column_or_1d

from .._image.cloning import active_clone
from .._validation import all_or_nothing, check_number, check_weights
from .classifier import OSHClassifier
from .routing import weight_argument
from .wrapper import WrapperMixin

type Augmenters = list[tuple[str, BaseEstimator]]


def _estimator_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "estimator_", self._estimator()), method)


class AugmentedClassifier(WrapperMixin, MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Train a classifier on its samples and on altered copies of them.

    The copies are made inside `fit`, so cross-validation around this estimator never tests on an
    image whose copy was trained on. Predictions are made on the input as it is given.

    Parameters
    ----------
    estimator : classifier, default=None
        What is trained on the enlarged set. By default, `OSHClassifier()`.
    augmenters : list of (str, transformer), default=None
        Named corrupters, or pipelines of them, or any transformers that keep the shape of `X`.
        Their parameters are searched as `name__parameter`. Each copy comes from a clone that has
        `when="always"` and a seed of its own. `None` adds nothing.
    n_copies : int or list of int, default=1
        How many copies of `X` every augmenter makes, or one count for each. 0 turns one off.
    random_state : int, RandomState or None, default=None
        Draws the seeds of the copies, which replace the augmenters' own `random_state`.

    Attributes
    ----------
    estimator_ : classifier
        The fitted classifier. It was given the originals, then each whole copy of them in the
        order of `augmenters`, so its row `i` comes from sample `i % n_samples`.
    classes_ : ndarray of shape (n_classes,)
        The labels.
    n_features_in_ : int
        The number of values in one sample, if `estimator_` counts them.
    feature_names_in_ : ndarray of str
        The column names seen in `fit`, if there were any.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn_osh import AugmentedClassifier, OSHClassifier, ShiftCorrupter
    >>> X, y = load_digits(return_X_y=True)
    >>> shifted = ShiftCorrupter(1).fit_transform(X[1::2])
    >>> round(OSHClassifier().fit(X[::2], y[::2]).score(shifted, y[1::2]), 1)
    0.5
    >>> shifts = [("shift", ShiftCorrupter((-1.5, 1.5)))]
    >>> model = AugmentedClassifier(augmenters=shifts, n_copies=4, random_state=0)
    >>> round(model.fit(X[::2], y[::2]).score(shifted, y[1::2]), 1)
    1.0
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        augmenters: Augmenters | None = None,
        *,
        n_copies: int | list[int] = 1,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.augmenters = augmenters
        self.n_copies = n_copies
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Make the copies, and fit the classifier to the originals and to them.

        Parameters
        ----------
        X : array-like of shape (n, height, width), (n, height, width, channels) or (n, n_features)
            A stack of images, which is passed on as a stack, or one flat row for each.
        y : array-like of shape (n,)
            The labels.
        sample_weight : array-like of shape (n,), default=None
            The weight of each sample, and of each of its copies. A pipeline's last step gets it.

        Returns
        -------
        self : AugmentedClassifier
            The fitted classifier.
        """
        estimator = clone(self._estimator())
        if copiers := list(self._copiers()):
            if get_tags(estimator).input_tags.pairwise:
                raise ValueError("A precomputed kernel cannot be augmented. Pass the images.")
            X, y, sample_weight = _enlarge(X, y, sample_weight, copiers)
        self.estimator_ = estimator.fit(X, y, **weight_argument(estimator, sample_weight))
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        """Return the class of each sample.

        Parameters
        ----------
        X : array-like
            Samples like those seen in `fit`.

        Returns
        -------
        y : ndarray of shape (n,)
            The labels.
        """
        check_is_fitted(self)
        return self.estimator_.predict(X)

    @available_if(_estimator_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> NDArray:
        """Return the classifier's scores, if it has any.

        Parameters
        ----------
        X : array-like
            Samples like those seen in `fit`.

        Returns
        -------
        scores : ndarray
            As `estimator_` lays them out.
        """
        check_is_fitted(self)
        return self.estimator_.decision_function(X)

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> NDArray:
        """Return the classifier's probabilities, if it has any.

        Parameters
        ----------
        X : array-like
            Samples like those seen in `fit`.

        Returns
        -------
        probabilities : ndarray of shape (n, n_classes)
            In the order of `classes_`.
        """
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters.

        Parameters
        ----------
        deep : bool, default=True
            If True, include the augmenters by name, their parameters and the estimator's.

        Returns
        -------
        params : dict
            Parameter names and their values.
        """
        params = super().get_params(deep)
        if deep and _is_named_list(self.augmenters):
            for name, augmenter in self.augmenters:
                params.setdefault(name, augmenter)
                if isinstance(augmenter, BaseEstimator):
                    params |= {f"{name}__{key}": v for key, v in augmenter.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters; `name` replaces an augmenter, and `name__parameter` reaches into it.

        Parameters
        ----------
        **params : dict
            Parameter names and their values.

        Returns
        -------
        self : AugmentedClassifier
            This estimator.
        """
        self.augmenters = params.pop("augmenters", self.augmenters)
        if _is_named_list(self.augmenters) and any(name in params for name, _ in self.augmenters):
            self.augmenters = [(name, params.pop(name, old)) for name, old in self.augmenters]
        return super().set_params(**params)

    @property
    def classes_(self) -> NDArray:
        return self.estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray:
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = replace(get_tags(self._estimator()).input_tags)
        if _is_named_list(self.augmenters):
            taken = [
                get_tags(a).input_tags for _, a in self.augmenters if isinstance(a, BaseEstimator)
            ]
            tags.input_tags.sparse &= all(inputs.sparse for inputs in taken)
            tags.input_tags.allow_nan &= all(inputs.allow_nan for inputs in taken)
        return tags

    def _default_estimator(self) -> BaseEstimator:
        return OSHClassifier()

    def _copiers(self) -> Iterator[tuple[str, BaseEstimator]]:
        """Check the settings, and yield a named, newly seeded transformer for each copy."""
        augmenters = [] if self.augmenters is None else self.augmenters
        _check_augmenters(augmenters, reserved=list(self.get_params(deep=False)))
        random = check_random_state(self.random_state)
        for (name, augmenter), count in zip(
            augmenters, _counts(self.n_copies, len(augmenters)), strict=True
        ):
            for _ in range(count):
                yield name, active_clone(augmenter, random)


def _is_named_list(augmenters: Any) -> TypeGuard[Augmenters]:
    return isinstance(augmenters, list | tuple) and all(
        isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[0], str)
        for entry in augmenters
    )


def _check_augmenters(augmenters: Any, reserved: list[str]) -> None:
    if not _is_named_list(augmenters):
        raise ValueError(
            "augmenters must be a list of (name, transformer), such as "
            f"[('noise', NoiseCorrupter())], not {augmenters!r}."
        )
    names = [name for name, _ in augmenters]
    for name in names:
        if "__" in name or (names + reserved).count(name) > 1:
            raise ValueError(
                f"An augmenter cannot be named {name!r}. Names must differ from each other and "
                "from the parameters of AugmentedClassifier, and hold no double underscore."
            )


def _counts(n_copies: Any, n_augmenters: int) -> list[int]:
    """Return how many copies each augmenter makes."""
    several = isinstance(n_copies, list | tuple) or np.ndim(n_copies) > 0
    for count in n_copies if several else [n_copies]:
        check_number("n_copies", count, integer=True, at_least=0)
    if several and len(n_copies) != n_augmenters:
        raise ValueError(
            f"n_copies must be one number, or one for each of the {n_augmenters} augmenters, "
            f"not {n_copies!r}."
        )
    return list(n_copies) if several else [n_copies] * n_augmenters


def _enlarge(X: Any, y: Any, sample_weight: Any, copiers: Augmenters) -> tuple[Any, NDArray, Any]:
    """Return the samples, labels and weights of the originals followed by their copies."""
    originals = check_array(X, accept_sparse=True, allow_nd=True, ensure_all_finite=False)
    labels = column_or_1d(y, warn=True)
    check_consistent_length(originals, labels)
    n_sets = 1 + len(copiers)
    if sample_weight is not None:
        sample_weight = np.tile(check_weights(sample_weight, len(labels)), n_sets)

    def sets() -> Iterator[Any]:
        yield originals
        for name, copier in copiers:
            copy = copier.fit_transform(deepcopy(X), labels)  # it may work in place
            if np.shape(copy) != originals.shape:
                raise ValueError(
                    f"The augmenter {name!r} turns X of shape {originals.shape} into "
                    f"{np.shape(copy)}. Steps that change the shape belong in the estimator."
                )
            yield copy

    if sparse.issparse(originals):
        samples = sparse.vstack(list(sets()), format="csr")
    else:  # filled one copy at a time, since concatenating would hold them all twice
        samples = np.empty(
            (n_sets * len(labels), *originals.shape[1:]),
            np.float32 if originals.dtype == np.float32 else np.float64,
        )
        for place, values in zip(np.split(samples, n_sets), sets(), strict=True):
            place[:] = values
    if hasattr(X, "columns"):  # the classifier will be asked about frames with these names
        samples = type(X)(dict(zip(X.columns, samples.T, strict=True)))
    return samples, np.tile(labels, n_sets), sample_weight
