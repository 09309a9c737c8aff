"""Nearly equal rows of different classes need coefficients so large that every digit counts."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from sklearn_osh import OSHClassifier, OSHClassifierCV
from sklearn_osh._kernels.functions import Function
from sklearn_osh._kernels.kernels import FormulaKernel
from sklearn_osh._kernels.points import Points
from sklearn_osh._pairs import refining
from tests.optimality import dense, kkt_violations
from tests.problems import blobs, counts

needs_long_double = pytest.mark.skipif(np.finfo("g").eps > 1e-18, reason="no extended precision")


def twins(n_rows, n_features, gap, seed):
    X = np.random.default_rng(seed).normal(size=(n_rows, n_features))
    y = X[:, 0] > 0
    X[0], y[0] = X[1] + gap, ~y[1]
    return X, y


@pytest.mark.parametrize(
    ("n_rows", "gap", "seed"), [(40, 1e-6, 3), (40, 1e-6, 37), (400, 2e-6, 36), (400, 1e-6, 74)]
)
def test_rbf_twins_are_separated_within_tol(n_rows, gap, seed):
    X, y = twins(n_rows, 5, gap, seed)
    model = OSHClassifier(C=np.inf, gamma=0.5).fit(X, y)
    assert kkt_violations(model, X, y).max() <= model.tol


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("n_rows", "n_features"), [(200, 3), (600, 3), (400, 250)])
@pytest.mark.parametrize(("offset", "gap"), [(1e3, 3e-6), (1e5, 2e-5), (1e9, 1e-3)])
def test_centring_does_not_round_rbf_twins_far_from_the_rest(form, n_rows, n_features, offset, gap):
    X, y = twins(n_rows, n_features, gap / n_features**0.5, 0)
    X[12:] += offset
    model = OSHClassifier(C=np.inf, gamma=0.5).fit(form(X), y)
    values = np.exp(-0.5 * cdist(X, X[model.support_], "sqeuclidean"))
    alphas = np.ravel(dense(model.dual_coef_))
    scores = values @ alphas + model.intercept_
    margins = np.where(y, scores, -scores)
    assert margins.min() >= 1 - model.tol
    assert margins[model.support_].max() <= 1 + model.tol
    rounding = 32 * np.finfo(float).eps * np.abs(alphas).sum()
    np.testing.assert_allclose(model.decision_function(form(X)), scores, rtol=0, atol=rounding)


def test_direct_distances_tell_equally_long_sparse_rows_apart_by_their_columns():
    rng = np.random.default_rng(0)
    hot = rng.integers(6, size=80)
    X = np.c_[1e6 * (1 + np.arange(80) % 2) + rng.random(80), np.eye(6)[hot]]
    model = OSHClassifier(gamma=0.5).fit(sparse.csr_array(X), hot % 2)
    values = np.exp(-0.5 * cdist(X, X[model.support_], "sqeuclidean"))
    scores = values @ np.ravel(dense(model.dual_coef_)) + model.intercept_
    np.testing.assert_allclose(model.decision_function(sparse.csr_array(X)), scores, atol=1e-12)


def test_a_class_without_weight_does_not_disturb_the_second_pass():
    X, y = twins(40, 5, 1e-6, 3)
    X, y = np.vstack([X, np.ones(5)]), np.append(y, 2)
    model = OSHClassifier(C=np.inf, gamma=0.5).fit(X, y, sample_weight=y != 2)
    np.testing.assert_array_equal(model.predict(X[:-1]), y[:-1])


@needs_long_double
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("coef0", "gap"), [(1, 1e-5), (0, 1e-3)])
def test_a_polynomial_is_within_tol_unless_it_warns(coef0, gap):
    # Without coef0, short rows get the giants, whose rounding is vast to a long row.
    violations = []
    for seed in range(80):
        X, y = twins(400, 3, gap, seed)
        model = OSHClassifier(kernel="poly", degree=7, gamma=0.1, coef0=coef0, C=np.inf)
        try:
            if model.fit(X, y).fit_status_ == 0:
                violations.append(kkt_violations(model, X.astype("g"), y)[0])
        except ValueError:
            continue
    assert len(violations) > 10
    assert max(violations) <= model.tol


@needs_long_double
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("offset_rows", [slice(20), slice(10, None)], ids=["few", "most"])
def test_a_linear_fit_on_long_twins_is_within_tol_unless_it_warns(offset_rows):
    violations = []
    for seed, gap in enumerate(np.geomspace(3e-5, 8e-5, 60)):
        X, y = twins(60, 150, gap, seed)
        X[offset_rows, 1:] += 4
        model = OSHClassifier(kernel="linear", C=np.inf).fit(X, y)
        if model.fit_status_ == 0:
            violations.append(kkt_violations(model, X.astype("g"), y)[0])
    assert len(violations) > 10
    assert max(violations) <= model.tol


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("degree", "coef0"), [(2, 0.0), (7, 1.1), (3, -0.4)])
def test_a_polynomial_can_keep_every_digit(form, degree, coef0):
    X, rows = counts([9], 12, 0.6)[0], np.arange(9, dtype=np.int32)
    kernel = FormulaKernel(Function("poly", 0.3, degree, coef0), Points.of(form(X)))
    exact = np.vectorize(Fraction)(X)
    expected = ((Fraction(0.3) * exact @ exact.T + Fraction(coef0)) ** degree).astype(float)
    values = kernel.with_every_digit(np.ones(9, bool)).among(0).exact().values(rows, rows)
    np.testing.assert_array_max_ulp(values, expected, 1)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("gamma", [0.01, 0.3, 1e4])
def test_an_rbf_can_keep_every_digit(form, gamma):
    X, rows = counts([9], 12, 0.6)[0] / 3, np.arange(9, dtype=np.int32)
    kernel = FormulaKernel(Function("rbf", gamma), Points.of(form(X)))
    vars(kernel)["origin"] = np.full(12, 0.7)  # to which centring rounds
    exact = np.vectorize(Decimal)(X)
    expected = np.exp(-Decimal(gamma) * ((exact[:, None] - exact) ** 2).sum(axis=2)).astype(float)
    values = kernel.with_every_digit(np.ones(9, bool)).among(0).exact().values(rows, rows)
    np.testing.assert_array_max_ulp(values, expected, 1)


def test_giants_are_summed_in_order():
    # Mutual sums deal neighbours to different partial sums, where they cannot cancel.
    kernel = FormulaKernel(Function("rbf"), Points.of(np.eye(3)))
    assert kernel.among(0).exact().is_mutual
    assert not kernel.with_every_digit(np.arange(3) < 2).among(0).exact().is_mutual


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("jitter", "gap", "is_refined"), [(0, 1e-13, True), (1e-13, 1e-13, False), (0, 0, False)]
)
def test_the_errors_of_copies_add_up_within_a_class(capsys, form, jitter, gap, is_refined):
    rng, y = np.random.default_rng(0), np.arange(2060) % 2
    X = 1 + jitter * rng.normal(size=(2060, 3)) + gap * y[:, None]
    X[:60] = rng.normal(size=(60, 3))
    y[:60] = X[:60, 0] > 0
    OSHClassifier(kernel="poly", gamma=0.1, coef0=1, C=1e8, verbose=True).fit(form(X), y)
    assert ("Refining" in capsys.readouterr().err) == is_refined


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("seed", "C"), [(203, 3e4), (35, 3e3), (110, 1e4)])
def test_a_normal_of_thousands_of_like_terms_is_right(form, seed, C):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20_000, 2)).round()
    y = np.sign(X @ rng.normal(size=2) + 0.3 * rng.normal(size=len(X)))
    X *= [10, 250]
    model = OSHClassifier(kernel="linear", C=C).fit(form(X), y)
    coef, exact = np.zeros(len(y)), np.vectorize(Fraction)
    coef[model.support_] = sparse.csr_array(model.dual_coef_).toarray()[0]
    w = (exact(coef[model.support_]) @ exact(X[model.support_])).astype(float)
    gradient = y - X @ w
    can_rise, can_fall = coef < C * (y > 0), coef > -C * (y < 0)
    assert gradient[can_rise].max() - gradient[can_fall].min() <= model.tol
    scores = model.decision_function(X) - model.intercept_
    np.testing.assert_allclose(scores, X @ w, atol=model.tol)


def test_the_second_pass_goes_on_from_the_first_with_the_giants_alone(monkeypatch):
    X, y = twins(1500, 6, 1e-5, 0)
    passes, fit_pairs = [], refining.fit_pairs

    def spy(kernel, ledger, options):
        passes.append((kernel.function.every_digit.sum(), ledger.certificates["steps"][0]))
        fit_pairs(kernel, ledger, options)

    monkeypatch.setattr(refining, "fit_pairs", spy)
    model = OSHClassifier(kernel="poly", degree=5, gamma=1, coef0=1, C=np.inf).fit(X, y)
    [(n_heavy, steps)] = passes
    assert 0 < n_heavy < 10
    assert model.n_iter_ < 1.1 * steps


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_max_iter_covers_the_second_pass():
    X, y = twins(40, 5, 1e-6, 3)
    for max_iter in range(100, 200, 5):
        assert OSHClassifier(C=np.inf, gamma=0.5, max_iter=max_iter).fit(X, y).n_iter_ <= max_iter


def test_only_giants_bring_a_second_pass(capsys):
    OSHClassifier(tol=1e-11, verbose=True).fit(*blobs([700, 700], spread=0.3))
    assert "Refining" not in capsys.readouterr().err
    OSHClassifier(C=np.inf, gamma=0.5, verbose=True).fit(*twins(40, 5, 1e-6, 3))
    assert "Refining" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_search_refines_a_c_before_its_last():
    X, y = twins(40, 5, 1e-7, 30)
    everyone, violations = np.arange(len(y)), {}

    def scorer(model, X, y):
        violations[model.C] = model.fit_status_, kkt_violations(model, X, y)[0]
        return 0

    grid = {"C": [1, 1e12, 1e14], "gamma": [0.5]}
    OSHClassifierCV(None, grid, cv=[(everyone, everyone)], scoring=scorer, refit=False).fit(X, y)
    assert [status for status, _ in violations.values()] == [0, 0, 1]
    assert violations[1e12][1] <= 1e-3
