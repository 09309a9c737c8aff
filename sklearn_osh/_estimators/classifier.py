"""The support vector classifier."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Bunch, Tags
from sklearn.utils.metadata_routing import AutoRequestMixin
from sklearn.utils.validation import check_is_fitted

from .._indexing import count_rows, take_rows
from .._kernels.functions import FORMULAS, Function, resolve_gamma
from .._kernels.kernels import CallableKernel, FormulaKernel, Kernel, TableKernel
from .._kernels.points import Points
from .._pairs.classes import Classes
from .._pairs.job import METHODS, Options
from .._pairs.judge import Judge
from .._pairs.layout import Layout
from .._pairs.linear import normals, worth_keeping
from .._pairs.solution import Solution, solve
from .._pairs.warm_start import EarlierFit
from .._threads import slices
from .._validation import all_or_nothing, check_n_jobs, check_number, check_option, check_weights
from .samples import check_samples, check_training_set, sparse_result
from .stored import check_stored_model

MEGABYTE = 2**20


class OSHClassifier(AutoRequestMixin, ClassifierMixin, BaseEstimator):
    """Support vector classifier: an optimal separating hyperplane for each pair of classes.

    It stands in for :class:`sklearn.svm.SVC`. `fit` always ends, and then either every pair meets
    the optimality (KKT) conditions within `tol` in float64, or a
    :class:`~sklearn.exceptions.ConvergenceWarning` says how far it got.

    Parameters
    ----------
    C : float, default=1.0
        The price of a margin error. `np.inf` is the hard margin, which raises a ValueError for
        classes that cannot be separated.
    kernel : {"linear", "poly", "rbf", "sigmoid", "precomputed"} or callable, default="rbf"
        A callable takes two sets of samples, of any type, and returns their kernel matrix.
    degree : int, default=3
        The degree of the polynomial kernel.
    gamma : {"scale", "auto"} or float, default="scale"
        The kernel's coefficient. "scale" is 1 / (n_features * X.var()), with rows counted by their
        weight, and "auto" is 1 / n_features.
    coef0 : float, default=0.0
        The constant term of the polynomial and sigmoid kernels.
    shrinking : bool, default=True
        Whether to set aside, for a while, rows that are far from the margin.
    tol : float, default=1e-3
        The largest KKT violation to accept.
    cache_size : float, default=1024
        Megabytes for kernel values, for all threads together. A linear model keeps its normal
        vectors if they fit in as much, unless they are nearly all zeros.
    class_weight : dict or "balanced", default=None
        A factor on C for each class. "balanced" gives every class the same total weight.
    verbose : bool, default=False
        Whether to show a progress bar.
    max_iter : int, default=-1
        The most solver steps for each pair, or -1 for no limit of the user's.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        Whether `decision_function` has a column for each class or for each pair.
    break_ties : bool, default=True
        Whether a tied vote goes to the class with the best scores, or else to the first.
    random_state : int, RandomState or None, default=None
        Accepted as by SVC. Fitting is deterministic, so it has no effect.
    solver : {"auto", "smo", "lcp", "interior-point"}, default="auto"
        "smo" is sequential minimal optimisation. "lcp" is complementary pivoting, exact up to
        rounding, for up to 2,000 rows a pair. "interior-point" is for a linear kernel with up to
        5,000 features or rows a pair. "auto" starts with SMO, and changes method if that stalls.
    n_jobs : int, default=None
        The number of threads; None is as many as BLAS is allowed. It does not affect the model.
    warm_start : bool, default=False
        Whether to start from the last fit's coefficients, which can save time.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels. Pairs come in the order (0, 1), (0, 2), ..., (1, 2), ... of these.
    support_ : ndarray of shape (n_SV,)
        The rows of X that are support vectors, class by class.
    support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
        Those rows; empty for a precomputed or callable kernel.
    n_support_ : ndarray of shape (n_classes,)
        The number of support vectors of each class.
    dual_coef_ : ndarray or sparse matrix of shape (n_classes - 1, n_SV)
        The signed coefficients, laid out as by SVC. :meth:`hyperplane` picks out a pair's.
    intercept_ : ndarray of shape (n_pairs,)
        The constant term of each pair's score.
    margin_ : ndarray of shape (n_pairs,)
        Each pair's margin, ``2 / |w|``.
    kkt_violation_ : ndarray of shape (n_pairs,)
        The gap of each pair's maximal violating pair of rows, which is 0 at the optimum.
    duality_gap_ : ndarray of shape (n_pairs,)
        A bound on how far each pair's objective is from the optimum.
    gamma_ : float
        The value of gamma that was used, or NaN for a precomputed or callable kernel.
    class_weight_ : ndarray of shape (n_classes,)
        The factor on C for each class.
    n_iter_ : ndarray of shape (n_pairs,)
        The solver steps that each pair took.
    fit_status_ : int
        0 if every pair is certified within `tol`, and 1 if `fit` warned.
    shape_fit_ : tuple of int
        The shape of X.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had names that are all strings.

    See Also
    --------
    OSHClassifierCV : Chooses C and the kernel by cross-validation.
    TournamentMulticlass : Predicts by a knockout instead of a vote.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn_osh import OSHClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> model = OSHClassifier(kernel="linear").fit(X, y)
    >>> model.predict(X[[0, 50, 100]])
    array([0, 1, 2])
    >>> model.margin_.round(2)
    array([1.64, 3.13, 0.65])
    >>> bool(model.kkt_violation_.max() <= model.tol)
    True
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 1024,
        class_weight: dict[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = True,
        random_state: Any = None,
        solver: str = "auto",
        n_jobs: int | None = None,
        warm_start: bool = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.solver = solver
        self.n_jobs = n_jobs
        self.warm_start = warm_start

    @all_or_nothing
    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the optimal separating hyperplane of each pair of classes.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples, or a stack of images; for a precomputed kernel, the square kernel matrix.
        y : array-like of shape (n_samples,)
            Their class labels.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of k counts a row k times, and 0 leaves it out.

        Returns
        -------
        self : OSHClassifier
            The fitted classifier.
        """
        self._check_settings()
        X, labels = check_training_set(self, X, y, self.kernel)
        next(self._climb(X, labels, check_weights(sample_weight, len(labels)), [self.C]))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class that wins the most pairs for each sample.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples; for a precomputed kernel, their values against all training rows.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            The predicted labels.
        """
        X = self._check_samples(X)
        return self.classes_[self._judge.elected(X, self.break_ties, self.n_jobs)]

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Score each sample.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The samples; for a precomputed kernel, their values against all training rows.

        Returns
        -------
        scores : ndarray of shape (n_samples,), (n_samples, n_classes) or (n_samples, n_pairs)
            With two classes, one score that is positive for the second. Otherwise, for "ovr", each
            class's wins plus a fraction that breaks ties; for "ovo", each pair's score, which is
            positive for its first class.
        """
        X = self._check_samples(X)
        if len(self.classes_) == 2:
            return -self._judge.pair_scores(X, self.n_jobs).ravel()
        if self.decision_function_shape == "ovo":
            return self._judge.pair_scores(X, self.n_jobs)
        return self._judge.votes(X, self.n_jobs)

    def hyperplane(self, a: Any, b: Any) -> Bunch:
        """Describe the hyperplane between two classes, with its positive side towards `b`.

        Parameters
        ----------
        a, b : label
            Two different members of `classes_`.

        Returns
        -------
        hyperplane : :class:`~sklearn.utils.Bunch`
            Its `coef` (w for a linear kernel, else None), `intercept` and `margin`; the rows of X
            that `support` it and their signed `dual_coef`; and, of those rows, the
            `margin_vectors` (0 < alpha < C) and the `margin_errors` (alpha = C).

        Examples
        --------
        >>> from sklearn_osh import OSHClassifier
        >>> model = OSHClassifier(kernel="linear", C=10).fit([[0], [1], [3]], ["no", "no", "yes"])
        >>> plane = model.hyperplane("no", "yes")
        >>> plane.coef, plane.intercept, plane.margin, plane.margin_vectors
        (array([1.]), -2.0, 2.0, array([1, 2], dtype=int32))
        """
        check_is_fitted(self)
        labels = self.classes_.tolist()
        if a not in labels or b not in labels or a == b:
            raise ValueError(f"a and b must be two different classes, not {a!r} and {b!r}.")
        i, j = labels.index(a), labels.index(b)
        pair, sign = self._pair_model(min(i, j), max(i, j)), 1 if i < j else -1
        dual_coef = -sign * pair._judge.coef[0]
        is_error = np.abs(dual_coef) == pair._ceilings
        return Bunch(
            coef=-sign * pair._normals()[0] if self._is_linear else None,
            intercept=sign * float(pair.intercept_[0]),
            margin=float(pair.margin_[0]),
            support=pair.support_,
            dual_coef=dual_coef,
            margin_vectors=pair.support_[~is_error],
            margin_errors=pair.support_[is_error],
        )

    @property
    def coef_(self) -> Any:
        """Each pair's normal w, of shape (n_pairs, n_features), for a linear kernel."""
        check_is_fitted(self)
        if not self._is_linear:
            raise AttributeError("coef_ is only available when using a linear kernel.")
        if sparse.issparse(self.support_vectors_):
            parts = slices(len(self.intercept_), MEGABYTE // self.support_vectors_.shape[1] + 1)
            blocks = [sparse.csr_array(self._sign * self._normals(part)) for part in parts]
            return sparse_result(sparse.vstack(blocks))
        coef = self._normals()[:] if self._sign > 0 else -self._normals()
        coef.flags.writeable = False
        return coef

    def _check_settings(self) -> None:
        check_number("C", self.C, above=0, infinite=True)
        if not callable(self.kernel):
            check_option("kernel", self.kernel, (*FORMULAS, "precomputed"))
        if isinstance(self.gamma, str):
            check_option("gamma", self.gamma, ("scale", "auto"))
        else:
            check_number("gamma", self.gamma, at_least=0)
        check_number("degree", self.degree, integer=True, at_least=0, at_most=2**31 - 1)
        check_number("coef0", self.coef0)
        check_number("tol", self.tol, above=0)
        check_number("cache_size", self.cache_size, above=0, at_most=1e12)
        check_number("max_iter", self.max_iter, integer=True, at_least=-1)
        if not isinstance(self.class_weight, dict):
            check_option("class_weight, unless a dict,", self.class_weight, (None, "balanced"))
        for name in ("shrinking", "break_ties", "warm_start"):
            check_option(name, getattr(self, name), (True, False))
        check_option("decision_function_shape", self.decision_function_shape, ("ovr", "ovo"))
        check_option("solver", self.solver, METHODS)
        if self.solver == "interior-point" and self.kernel != "linear":
            raise ValueError(f"solver='interior-point' needs kernel='linear', not {self.kernel!r}.")
        check_n_jobs(self.n_jobs)

    def _check_samples(self, X: Any) -> Any:
        if "_judge" not in vars(self):  # the full check takes a tenth of a small prediction
            check_is_fitted(self)
        return check_samples(self, X, self._fitted_kernel["name"])

    def _climb(
        self,
        X: Any,
        labels: NDArray[Any],
        weights: NDArray[np.float64],
        rising_C: list[float],
        points: Points | None = None,
    ) -> Iterator[bool]:
        """Fit checked input for each C. Become each model in turn, and yield whether it is new.

        A caller that has prepared the `points` of X may pass them.
        """
        classes = Classes.of(labels, weights, self.class_weight)
        earlier = last = None
        if self.warm_start and np.array_equal(getattr(self, "classes_", ()), classes.labels):
            earlier = EarlierFit(self.support_, self._judge.coef, self._ceilings)
        kernel = self._training_kernel(X, weights, classes, rising_C[-1], points)
        for solution in solve(kernel, classes, rising_C, earlier, self._options()):
            if is_new := not solution.repeats(last):
                self._publish(X, kernel, classes, last := solution)
            yield is_new

    def _options(self) -> Options:
        return Options(
            solver=self.solver,
            tol=float(self.tol),
            max_iter=min(int(self.max_iter), np.iinfo(np.int64).max),
            shrinking=bool(self.shrinking),
            cache_bytes=float(self.cache_size) * MEGABYTE,
            n_jobs=self.n_jobs,
            verbose=bool(self.verbose),
        )

    def _training_kernel(
        self,
        X: Any,
        weights: NDArray[np.float64],
        classes: Classes,
        C: float,
        points: Points | None,
    ) -> Kernel:
        """Bind the kernel to the rows that will be fitted, and record what defines it."""
        self._fitted_kernel: dict[str, Any] = {"name": self.kernel}
        self.gamma_ = np.nan
        if callable(self.kernel):
            return CallableKernel(self.kernel, X, classes.rows)
        if self.kernel == "precomputed":
            return TableKernel(classes.rows, X)
        points = points or Points.of(X)
        self.gamma_ = resolve_gamma(self.gamma, points, weights)
        if self.kernel != "linear":
            self._fitted_kernel.update(
                gamma=self.gamma_, degree=int(self.degree), coef0=float(self.coef0)
            )
        function = Function(**self._fitted_kernel).fit_for(
            float(C) * float(classes.weights.sum()), self.tol
        )
        return FormulaKernel(function, points.take(classes.rows))

    def _publish(self, X: Any, kernel: Kernel, classes: Classes, solution: Solution) -> None:
        used, certificates = np.flatnonzero(solution.coef.any(axis=0)), solution.certificates
        self.classes_, self.class_weight_ = classes.labels, classes.class_weights
        self.support_ = classes.rows[used].astype(np.int32)
        self.n_support_ = np.diff(used.searchsorted(classes.layout.starts)).astype(np.int32)
        self.support_vectors_: Any = np.empty((0, 0))
        self._support_samples = take_rows(X, self.support_) if callable(self.kernel) else None
        self.dual_coef_: Any = solution.coef.take(used, axis=1)
        self.dual_coef_ *= self._sign
        if isinstance(kernel, FormulaKernel):
            self.support_vectors_ = X[self.support_]
            if sparse.issparse(X):
                self.support_vectors_ = sparse_result(self.support_vectors_)
                self.dual_coef_ = sparse_result(self.dual_coef_)
        self._ceilings = solution.ceilings[used]
        self.intercept_ = self._sign * certificates["intercept"]
        self.kkt_violation_ = certificates["violation"].copy()
        self.duality_gap_ = certificates["gap"].copy()
        self.n_iter_ = certificates["steps"].clip(max=np.iinfo(np.int32).max).astype(np.int32)
        self.fit_status_ = int(not solution.converged)
        self.shape_fit_ = tuple(getattr(X, "shape", (count_rows(X),)))
        self._judge = self._new_judge()
        self.margin_ = solution.margins(self._judge.normals)

    def _new_judge(self) -> Judge:
        """Derive what prediction needs from the stored attributes."""
        name, layout = self._fitted_kernel["name"], Layout(self.n_support_)
        coef = self.dual_coef_.toarray() if sparse.issparse(self.dual_coef_) else self.dual_coef_
        coef = np.ascontiguousarray(coef if self._sign > 0 else -coef)
        kernel: Kernel
        if callable(name):
            kernel = CallableKernel(name, self._support_samples, np.arange(len(self.support_)))
        elif name == "precomputed":
            kernel = TableKernel(self.support_)
        else:
            kernel = FormulaKernel(
                Function(**self._fitted_kernel), Points.of(self.support_vectors_)
            )
        is_kept = self._is_linear and worth_keeping(kernel, layout, self.cache_size * MEGABYTE)
        w = normals(kernel, layout, coef, self.n_jobs) if is_kept else None
        return Judge(kernel, layout, coef, self._sign * self.intercept_, w)

    def _normals(self, pairs: slice = slice(None)) -> NDArray[np.float64]:
        judge = self._judge
        if judge.normals is not None:
            return judge.normals[pairs]
        return normals(judge.kernel, judge.layout, judge.coef, self.n_jobs, pairs)

    def _pair_model(self, a: int, b: int) -> OSHClassifier:
        """Return the two-class model of the classes at places a < b."""
        judge, model = self._judge, object.__new__(type(self))
        model.__dict__ = dict(vars(self))
        lines, rows = judge.layout.cells(a, b)
        coef = judge.coef[lines, rows]
        rows, coef, pair = rows[coef != 0], coef[coef != 0], [judge.layout.number(a, b)]
        model.classes_, model.class_weight_ = self.classes_[[a, b]], self.class_weight_[[a, b]]
        model.support_, model._ceilings = self.support_[rows], self._ceilings[rows]
        model.n_support_ = np.array([(coef > 0).sum(), (coef < 0).sum()], dtype=np.int32)
        model.dual_coef_, model.intercept_ = -coef[None], -judge.intercepts[pair]
        if sparse.issparse(self.dual_coef_):
            model.dual_coef_ = sparse_result(model.dual_coef_)
        if isinstance(judge.kernel, FormulaKernel):
            model.support_vectors_ = self.support_vectors_[rows]
        elif isinstance(judge.kernel, CallableKernel):
            model._support_samples = take_rows(self._support_samples, rows)
        for name in ("margin_", "kkt_violation_", "duality_gap_", "n_iter_"):
            setattr(model, name, getattr(self, name)[pair])
        model._judge = model._new_judge()
        return model

    @property
    def _sign(self) -> int:
        """SVC's attributes favour a pair's first class, unless there are only two."""
        return -1 if len(self.classes_) == 2 else 1

    @property
    def _is_linear(self) -> bool:
        return bool(self._fitted_kernel["name"] == "linear")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_judge"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if hasattr(self, "support_"):
            check_stored_model(self)
            self._judge = self._new_judge()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.kernel, str) and self.kernel == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags
