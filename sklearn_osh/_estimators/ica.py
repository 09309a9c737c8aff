"""Independent components as features."""

import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .._ica.centred import Centred, float_type
from .._ica.contrasts import CONTRASTS
from .._ica.decomposition import decompose
from .._threads import thread_team
from .._validation import all_or_nothing, check_and_flatten, check_number, check_option, is_ready

# Types that are read as they are. Any other is converted to the first.
_DTYPES = [np.float64, np.float32, np.float16, np.uint8]


class ICAFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Independent component analysis: PCA whitening, then the rotation that FastICA seeks.

    On the training data the features have mean 0 and variance 1, and are uncorrelated. They are
    ordered by the variance of `X` that they explain, and signed so that the entry of largest
    magnitude in each column of `mixing_` is positive.

    Parameters
    ----------
    n_components : int, float or None, default=0.9
        A count of components; or a share of the variance, between 0 and 1, for the fewest that
        hold it; or None for the rank of the centred data. A count above the rank is cut to the
        rank, with a warning.
    fun : {"logcosh", "exp", "cube"}, default="logcosh"
        The measure of non-Gaussianity. "logcosh", whose derivative is tanh, suits most data;
        "exp" is less swayed by outliers; "cube" is the kurtosis, which is swayed the most.
    max_iter : int, default=1000
        The most steps of the fixed-point iteration. Each is one pass over the whitened data.
    tol : float, default=1e-5
        The iteration ends when a full step would turn no component by an angle with
        ``1 - cos(angle)`` above this.
    random_state : int, RandomState or None, default=None
        Seeds the rotation that the iteration starts from.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The filters: the features are ``(X - mean_) @ components_.T``.
    mixing_ : ndarray of shape (n_features, n_components)
        The pattern that each feature stands for; the pseudo-inverse of `components_`.
    mean_ : ndarray of shape (n_features,)
        The mean of the training samples.
    n_components_ : int
        The number of components found.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The share of the variance of `X` that each component explains, descending. Their sum is
        that of as many principal components.
    n_iter_ : int
        The number of steps taken.
    n_features_in_ : int
        The number of columns, or of values in an image, seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        The names of the columns seen in `fit`, if they were all strings.

    See Also
    --------
    sklearn.decomposition.FastICA : The same model, without the rank test and the damping.

    Examples
    --------
    Three sources are recovered from eight mixtures of them.

    >>> import numpy as np
    >>> from sklearn_osh import ICAFeatures
    >>> rng = np.random.default_rng(0)
    >>> sources = rng.laplace(size=(5000, 3))
    >>> X = sources @ rng.normal(size=(3, 8))
    >>> ica = ICAFeatures(n_components=None, random_state=0).fit(X)
    >>> ica.n_components_
    3
    >>> correlations = np.corrcoef(sources.T, ica.transform(X).T)[:3, 3:]
    >>> abs(correlations).max(axis=1).round(2)
    array([1., 1., 1.])
    """

    def __init__(
        self,
        n_components: float | None = 0.9,
        *,
        fun: str = "logcosh",
        max_iter: int = 1000,
        tol: float = 1e-5,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_components = n_components
        self.fun = fun
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the components of `X`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or a stack of images
            The training samples. Images are flattened.
        y : None
            Ignored.

        Returns
        -------
        self : ICAFeatures
            The fitted transformer.
        """
        self._check_settings()
        X = check_and_flatten(self, X, reset=True)
        samples = validate_data(self, X, dtype=_DTYPES, ensure_min_samples=2)
        with thread_team() as team:
            found = decompose(
                samples,
                self.n_components,
                CONTRASTS[self.fun],
                tol=self.tol,
                max_iter=self.max_iter,
                random_state=check_random_state(self.random_state),
                team=team,
            )
        self.mean_ = found.mean
        self.components_ = found.filters
        self.mixing_ = found.patterns.T
        self.explained_variance_ratio_ = found.shares
        self.n_components_ = len(found.filters)
        self.n_iter_ = found.n_iter

        if isinstance(self.n_components, Integral) and self.n_components > self.n_components_:
            warnings.warn(
                f"n_components={self.n_components} is above the rank of the centred data, so it is "
                f"cut to {self.n_components_}. Pass n_components=None to ask for the rank.",
                stacklevel=3,
            )
        if found.change > self.tol:
            cure = "Raise max_iter or tol" if self.n_iter_ >= self.max_iter else "Raise tol"
            warnings.warn(
                f"After {self.n_iter_} steps the components still change by {found.change:.2g}, "
                f"above tol={self.tol:g}. The features are white, but could be more independent. "
                f"{cure}, or lower n_components.",
                ConvergenceWarning,
                stacklevel=3,
            )
        return self

    def transform(self, X: ArrayLike) -> NDArray:
        """Return the features of `X`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features), or a stack of images
            The samples. Images are flattened.

        Returns
        -------
        features : ndarray of shape (n_samples, n_components)
            Float32 if `X` is, and otherwise float64.
        """
        check_is_fitted(self)
        samples = check_and_flatten(self, X, reset=False)
        if not is_ready(self, samples):
            samples = validate_data(self, samples, dtype=_DTYPES, reset=False)
        with thread_team() as team:
            features = Centred(samples, self.mean_, team).project(self.components_)
        return features.astype(float_type(samples), copy=False)

    def inverse_transform(self, X: ArrayLike) -> NDArray:
        """Return the samples that features stand for.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_components)
            The features.

        Returns
        -------
        samples : ndarray of shape (n_samples, n_features)
            Flat rows, within the span of the components. Float32 if `X` is, and otherwise float64.
        """
        check_is_fitted(self)
        features = check_array(X, dtype=[np.float64, np.float32], input_name="X")
        if features.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {features.shape[1]} columns, but there are {self.n_components_} "
                "components. Pass features such as transform returns."
            )
        samples = features @ self.mixing_.T
        samples += self.mean_
        return samples.astype(features.dtype, copy=False)

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _check_settings(self) -> None:
        wanted: Any = self.n_components
        is_count = isinstance(wanted, Integral) and not isinstance(wanted, bool) and int(wanted) > 0
        is_share = isinstance(wanted, Real) and 0 < float(wanted) < 1
        if not (is_count or is_share or wanted is None):
            raise ValueError(
                "n_components must be an integer of at least 1, a share of the variance above 0 "
                f"and below 1, or None for the rank, not {wanted!r}."
            )
        check_option("fun", self.fun, CONTRASTS)
        check_number("max_iter", self.max_iter, integer=True, at_least=1)
        check_number("tol", self.tol, at_least=0)
