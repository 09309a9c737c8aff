"""What OSHClassifier shares with SVC, and what it adds."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.svm import SVC

from sklearn_osh import OSHClassifier
from tests.optimality import assert_optimal, ceilings, dense, kkt_violations, pairs
from tests.problems import KERNELS, SIZES, blobs, counts


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sizes", SIZES)
def test_model_and_predictions_equal_svcs(kernel, sizes):
    X, y = blobs(SIZES[sizes], n_features=12)
    probes = blobs([300], n_features=12, seed=1)[0]
    settings = KERNELS[kernel] | {"tol": 1e-6, "break_ties": True, "class_weight": {0: 2}}
    ours, theirs = OSHClassifier(**settings).fit(X, y), SVC(**settings).fit(X, y)
    assert_optimal(ours, X, y)
    for name in ("support_", "n_support_", "support_vectors_", "class_weight_", "shape_fit_"):
        assert_array_equal(getattr(ours, name), getattr(theirs, name), strict=True)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=0.02)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)
    assert ours.n_iter_.shape == theirs.n_iter_.shape
    assert_array_equal(ours.predict(probes), theirs.predict(probes))
    for shape in ("ovr", "ovo"):
        ours.decision_function_shape = theirs.decision_function_shape = shape
        assert_allclose(ours.decision_function(probes), theirs.decision_function(probes), atol=2e-3)


@pytest.mark.parametrize("sizes", [[40, 40], [40, 30, 20]])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("cache_size", [1024, 1e-6])
def test_coef_equals_svcs_whether_or_not_it_is_kept(sizes, form, cache_size):
    X, y = counts(sizes, 8, 0.5)
    ours = OSHClassifier(kernel="linear", cache_size=cache_size).fit(form(X), y)
    theirs = SVC(kernel="linear", tol=1e-9, break_ties=True).fit(form(X), y)
    for name in ("coef_", "dual_coef_", "support_vectors_"):
        assert type(getattr(ours, name)) is type(getattr(theirs, name))
    assert_allclose(dense(ours.coef_), dense(theirs.coef_), atol=1e-4)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)


def test_coef_is_missing_for_other_kernels_and_before_fit():
    assert not hasattr(OSHClassifier(kernel="linear"), "coef_")
    assert not hasattr(OSHClassifier().fit(*blobs([9, 9])), "coef_")


def test_unbroken_ties_go_to_the_first_class_as_in_svc():
    X, y = blobs([25] * 6, n_features=2, spread=1.5)
    probes = np.random.default_rng(0).uniform(-8, 8, (3000, 2))
    ours = OSHClassifier(kernel="linear", break_ties=False).fit(X, y)
    assert_array_equal(
        ours.predict(probes), SVC(kernel="linear", tol=1e-9).fit(X, y).predict(probes)
    )
    assert np.any(ours.predict(probes) != ours.decision_function(probes).argmax(axis=1))


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("sizes", SIZES)
def test_certificates_equal_their_definitions(kernel, sizes):
    X, y = blobs(SIZES[sizes])
    model = OSHClassifier(tol=0.05, solver="smo", **KERNELS[kernel]).fit(X, y)
    assert_allclose(model.kkt_violation_, kkt_violations(model, X, y), atol=1e-7)
    for pair, margin, gap in zip(
        pairs(model, X, y), model.margin_, model.duality_gap_, strict=True
    ):
        squared_norm = pair.coef @ pair.sums
        errors = np.maximum(1 - pair.signs * (pair.sums + pair.intercept), 0)
        primal = squared_norm / 2 + ceilings(model, y)[pair.rows] @ errors
        assert margin == pytest.approx(2 / np.sqrt(squared_norm), rel=1e-6)
        assert gap == pytest.approx(primal - pair.objective, abs=1e-6)


def test_hyperplane_of_a_known_problem():
    X, y = [[0, 0], [0, 1], [4, 0], [4, 1], [9, 9], [1, 0.5]], ["a", "a", "b", "b", "c", "b"]
    model = OSHClassifier(kernel="linear", C=1).fit(X, y)
    plane, reverse = model.hyperplane("a", "b"), model.hyperplane("b", "a")
    assert_allclose(plane.coef, [1, 0], atol=1e-12)
    assert_allclose(plane.dual_coef @ np.array(X)[plane.support], plane.coef, atol=1e-12)
    assert (plane.intercept, plane.margin) == pytest.approx((-1, 2))
    assert (plane.margin_vectors.tolist(), plane.margin_errors.tolist()) == ([0, 1], [5])
    assert_allclose([*reverse.coef, reverse.intercept], [-1, 0, 1], atol=1e-12)
    for a, b in [("a", "a"), ("a", "z")]:
        with pytest.raises(ValueError, match="two different classes"):
            model.hyperplane(a, b)


@pytest.mark.parametrize("sizes", [[30, 30], [30, 20, 25]])
def test_hyperplane_is_positive_for_its_second_class(sizes):
    X, y = blobs(sizes, spread=5)
    plane = OSHClassifier(kernel="linear").fit(X, y).hyperplane(1, 0)
    assert np.all(X[y == 0] @ plane.coef + plane.intercept > 0)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        *[("C", value) for value in (0, -1, np.nan, "1")],
        *[("gamma", value) for value in (-1, np.inf, "Scale")],
        *[("kernel", value) for value in ("gauss", None, ["rbf"])],
        *[("class_weight", value) for value in ("even", {0: -1}, [1, 2])],
        *[("degree", -1), ("degree", 2.5), ("coef0", np.nan), ("tol", 0), ("cache_size", 0)],
        *[("max_iter", -2), ("solver", "newton"), ("solver", "interior-point"), ("n_jobs", 0)],
        *[("decision_function_shape", "all"), ("shrinking", "no")],
    ],
)
def test_a_bad_setting_is_named(setting, value):
    with pytest.raises(ValueError, match=setting):
        OSHClassifier(**{setting: value}).fit(*blobs([9, 9]))


def test_a_failed_fit_leaves_the_estimator_as_it_was():
    X, y = blobs([30, 30], spread=0.1)
    model = OSHClassifier(kernel="linear", C=np.inf)
    with pytest.raises(ValueError, match="separated"):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)
    scores = model.set_params(C=1).fit(X, y).decision_function(X)
    with pytest.raises(ValueError, match="separated"):
        model.set_params(C=np.inf).fit(X[:, :2], y)
    assert_array_equal(model.decision_function(X), scores)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_pickle_holds_nothing_private_to_the_package(kernel):
    X, y = load_iris(return_X_y=True)
    model = OSHClassifier(**KERNELS[kernel]).fit(X, y)
    scores = model.decision_function(X)
    stored = pickle.dumps(model.set_params(kernel="rbf", gamma=7))  # not refitted
    assert b"sklearn_osh._" not in stored
    assert_array_equal(pickle.loads(stored).decision_function(X), scores)


@pytest.mark.parametrize("sizes", SIZES)
def test_a_warm_start_saves_steps_and_reaches_the_same_optimum(sizes):
    X, y = blobs(SIZES[sizes], spread=0.5)
    warm = OSHClassifier(C=10, solver="smo", warm_start=True).fit(X, y)
    cold = OSHClassifier(C=10.5, solver="smo").fit(X, y)
    assert warm.fit(X, y).n_iter_.sum() < 0.05 * cold.n_iter_.sum()
    assert warm.set_params(C=10.5).fit(X, y).n_iter_.sum() < cold.n_iter_.sum()
    for change in ({"C": 0.1}, {"gamma": 2.0}, {"kernel": "linear"}):
        assert_optimal(warm.set_params(**change).fit(X, y), X, y)


@pytest.mark.parametrize("sizes", [[30, 30], [300, 300], [20, 20, 20], [500, 100]])
def test_a_warm_start_is_safe_on_other_data(sizes):
    X, y = blobs([200, 200], spread=4)
    model = OSHClassifier(kernel="linear", C=np.inf, warm_start=True).fit(X / 1e5, y)
    X, y = blobs(sizes, n_features=7, spread=4, seed=1)
    assert_optimal(model.fit(X * 1e3, y), X * 1e3, y)


@pytest.mark.parametrize("sizes", SIZES)
def test_the_progress_bar_fills_and_is_silent_by_default(sizes, capsys):
    X, y = blobs(SIZES[sizes])
    OSHClassifier().fit(X, y)
    assert capsys.readouterr().err == ""
    OSHClassifier(verbose=True).fit(X, y)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kernel", "name", "damage"),
    [
        ("rbf", "n_support_", lambda counts: counts * 1000),
        ("rbf", "support_vectors_", np.float32),
        ("rbf", "dual_coef_", lambda coef: coef[:1]),
        ("linear", "intercept_", lambda intercepts: intercepts[:1]),
        ("precomputed", "support_", lambda rows: rows + 10**6),
    ],
)
def test_a_stored_model_that_contradicts_itself_is_refused(kernel, name, damage):
    X, y = blobs([20] * 3)
    model = OSHClassifier(kernel=kernel).fit(X @ X.T, y)
    setattr(model, name, damage(getattr(model, name)))
    with pytest.raises(ValueError, match=name):
        pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(("kernel", "sizes"), [("rbf", [1000] * 4), ("linear", [20] * 20)])
def test_wide_sparse_rows_take_little_memory(kernel, sizes):
    y = np.repeat(np.arange(len(sizes)), sizes)
    columns = np.random.default_rng(0).integers(0, 2**16, len(y))
    X = sparse.csr_array((np.ones(len(y)), columns, np.arange(len(y) + 1)), (len(y), 2**16))
    tracemalloc.start()
    OSHClassifier(kernel=kernel, cache_size=1 if kernel == "rbf" else 1024).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6
