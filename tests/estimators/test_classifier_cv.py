"""OSHClassifierCV gives GridSearchCV's answers."""

import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import FitFailedWarning
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sklearn_osh import OSHClassifier, OSHClassifierCV
from tests.optimality import kkt_violations
from tests.problems import SIZES, blobs, counts

EXACT = OSHClassifier(tol=1e-7)
GRIDS = [
    {"C": [10, 0.1, 1e3, 1], "gamma": ["scale", 0.003]},
    {"kernel": ["linear"], "C": [0.01, 0.1]},
    {"kernel": ["poly"], "degree": [2, 3], "coef0": [1], "class_weight": [None, {0: 3}]},
]


def assert_same_search(X, y, grid=GRIDS, estimator=EXACT, fit=None, **settings):
    ours = OSHClassifierCV(estimator, grid, **settings).fit(X, y, **fit or {})
    theirs = GridSearchCV(estimator, grid, **settings).fit(X, y, **fit or {})
    assert list(ours.cv_results_) == list(theirs.cv_results_)
    for key, expected in theirs.cv_results_.items():
        if key.startswith("param"):
            assert list(ours.cv_results_[key]) == list(expected)
        elif "time" not in key:
            assert_allclose(ours.cv_results_[key], expected, atol=1e-5)
    for name in ("best_params_", "best_index_", "best_score_", "n_splits_", "multimetric_"):
        assert getattr(ours, name, None) == pytest.approx(getattr(theirs, name, None), abs=1e-5)
    if ours.refit:
        assert_array_equal(ours.decision_function(X), theirs.decision_function(X))
        assert ours.score(X, y) == theirs.score(X, y)
    return ours


def mean_margin(model, X, y):
    return np.mean((2 * y - 1) * model.decision_function(X))


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("n_features", [5, 40, 120])
def test_results_equal_grid_searchs(sizes, n_features):
    assert_same_search(*blobs(SIZES[sizes], n_features, spread=0.3), cv=3)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.coo_matrix, np.asarray, pd.DataFrame])
@pytest.mark.parametrize("offset", [0, 100])
def test_decision_values_equal_grid_searchs_for_any_input(form, offset):
    X, y = counts([250, 200], 200, 0.2)
    X[:, :3] += offset
    assert_same_search(form(X), y, GRIDS[:2], cv=2, scoring=mean_margin)


def test_precomputed_and_callable_kernels():
    X, y = blobs([40, 40], spread=0.5)
    assert_same_search(X @ X.T, y, {"C": [0.01, 1]}, OSHClassifier(kernel="precomputed"))
    assert_same_search(X, y, {"kernel": [lambda A, B: A @ B.T, "rbf"], "C": [0.01, 1]})


def test_groups_and_splitters():
    X, y = blobs([40, 40], spread=0.5)
    assert_same_search(X, y, cv=GroupKFold(3), fit={"groups": np.arange(80) % 7})
    assert_same_search(X, y, cv=ShuffleSplit(2, random_state=0))
    assert_same_search(X, y, cv=[(list(range(50)), list(range(50, 80)))])


@pytest.mark.parametrize(
    "settings",
    [
        {"scoring": "roc_auc", "refit": False},
        {"scoring": ["accuracy", "f1"], "refit": "f1"},
        {"scoring": {"a": "recall", "b": mean_margin}, "refit": False},
        {"scoring": lambda *args: {"a": mean_margin(*args), "b": 1.0}, "refit": "a"},
        {"refit": lambda results: 3},
    ],
)
def test_scorers_and_rules_for_refitting(settings):
    search = assert_same_search(*blobs([40, 40], spread=0.5), **settings)
    assert hasattr(search, "predict") == bool(settings["refit"])


def test_weights_count_in_fitting_and_in_scoring():
    (X, y), weights = blobs([60, 60], spread=0.4), np.arange(120) % 4
    train, test = np.arange(80), np.arange(80, 120)
    search = OSHClassifierCV(EXACT, {"C": [1, 10]}, cv=[(train, test)]).fit(X, y, weights)
    for C, score in zip([1, 10], search.cv_results_["mean_test_score"], strict=True):
        model = OSHClassifier(C=C, tol=1e-7).fit(X[train], y[train], weights[train])
        assert score == model.score(X[test], y[test], weights[test])
    with pytest.warns(UserWarning, match="unweighted"):
        OSHClassifierCV(scoring=make_scorer(lambda y, z: np.mean(y == z))).fit(X, y, weights)


def test_groups_and_weights_are_routed_through_a_pipeline():
    (X, y), groups, weights = blobs([40, 40]), np.arange(80) % 5, np.arange(80) % 3 + 1
    expected = OSHClassifierCV(cv=GroupKFold(2))
    expected.fit(StandardScaler().fit_transform(X), y, weights, groups)
    with config_context(enable_metadata_routing=True):
        search = OSHClassifierCV(cv=GroupKFold(2)).set_fit_request(groups=True, sample_weight=True)
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        make_pipeline(scaler, search).fit(X, y, groups=groups, sample_weight=weights)
    assert search.best_score_ == expected.best_score_


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_the_default_grid_follows_the_scale_of_the_data(kernel):
    X, y = blobs([50, 50], spread=0.5)
    small, large = (
        OSHClassifierCV().set_params(estimator__kernel=kernel).fit(X * scale, y).cv_results_
        for scale in (2.0**-10, 2.0**10)
    )
    assert_array_equal(small["mean_test_score"], large["mean_test_score"])


def test_a_failed_candidate_scores_nan_and_ranks_last():
    X, y = blobs([40, 40], spread=0.1)
    with pytest.warns(FitFailedWarning, match="(?s)10 of 15 fits.*cannot be separated"):
        search = OSHClassifierCV(OSHClassifier(kernel="linear"), {"C": [np.inf, -1, 1]}).fit(X, y)
    assert search.cv_results_["rank_test_score"].tolist() == [2, 2, 1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"estimator": SVC()}, "must be an OSHClassifier"),
        ({"param_grid": {"c": [1]}}, r"names \['c'\]"),
        ({"param_grid": {"C": [-1]}}, "C must be"),
        ({"param_grid": []}, "nothing to search"),
        ({"scoring": ["accuracy", "f1"]}, "refit must be"),
    ],
)
def test_bad_settings_are_named_and_leave_the_last_fit(settings, cause):
    X, y = blobs([20, 20])
    search = OSHClassifierCV().fit(X, y)
    best = search.best_estimator_
    with pytest.raises(ValueError, match=cause):
        search.set_params(**settings).fit(X, y)
    assert search.best_estimator_ is best


def test_a_table_that_does_not_fit_the_cache_is_not_made():
    X, y = blobs([1500, 1500], 40, spread=0.3)
    tracemalloc.start()
    OSHClassifierCV(OSHClassifier(cache_size=10), {"C": [1, 10]}, cv=2).fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * 2**20 + 10 * X.nbytes < 8 * len(X) ** 2


def test_progress_is_shown_on_request(capsys):
    OSHClassifierCV(verbose=True).fit(*blobs([20, 20]))
    assert "Searching: 100%" in capsys.readouterr().err


def test_folds_may_be_masks():
    X, y = blobs([40, 40])
    mask = np.arange(80) % 3 > 0
    assert_same_search(X, y, cv=[(mask, ~mask)])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("settings", [{"kernel": "sigmoid", "gamma": 1.0}, {"max_iter": 5}])
def test_answers_that_depend_on_the_start_are_grid_searchs_too(settings):
    X, y = blobs([400, 400])
    assert_same_search(X, y, {"C": [1, 2, 100]}, OSHClassifier(**settings), scoring=mean_margin)


def test_small_folds_do_not_pay_for_the_products_of_all_rows():
    X, y = blobs([1500, 1500], 40)
    tracemalloc.start()
    OSHClassifierCV(None, {"C": [1, 10]}, cv=ShuffleSplit(3, train_size=200), refit=False).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 4


@pytest.mark.parametrize("role", ["kernel", "scorer"])
def test_a_users_function_is_never_entered_twice_at_once(role):
    X, y = blobs([100, 100])
    inside = threading.Lock()

    def alone(function):
        def guarded(*arguments):
            assert inside.acquire(blocking=False)
            threading.Event().wait(0.002)
            inside.release()
            return function(*arguments)

        return guarded

    search = OSHClassifierCV(param_grid={"C": [1, 10]}, n_jobs=4)
    if role == "kernel":
        search.set_params(estimator__kernel=alone(lambda a, b: a @ b.T))
    else:
        search.set_params(scoring=alone(mean_margin))
    assert np.isfinite(search.fit(X, y).cv_results_["mean_test_score"]).all()


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_every_model_on_a_long_path_is_optimal(kernel, sizes):
    X, y = blobs(SIZES[sizes], spread=2)
    everyone = np.arange(len(y))

    def violation(model, X, y):
        return kkt_violations(model, X, y).max()

    grid = {"kernel": [kernel], "C": np.logspace(-3, 4, 20)}
    search = OSHClassifierCV(None, grid, cv=[(everyone, everyone)], scoring=violation)
    assert search.fit(X + 30, y).cv_results_["mean_test_score"].max() <= OSHClassifier().tol


@pytest.mark.parametrize("in_grid", [False, True])
def test_a_kernel_objects_own_settings_do_not_leak_between_candidates(in_grid):
    (X, y), kernel = blobs([40, 40]), RBF()
    estimator = OSHClassifier(kernel="rbf" if in_grid else kernel)
    shared = {"kernel": [kernel]} if in_grid else {}
    grid = [shared | {"C": [1]}, shared | {"kernel__length_scale": [1e-3, 2]}]
    ours, theirs = (
        search(estimator, grid).fit(X, y).cv_results_["mean_test_score"]
        for search in (OSHClassifierCV, GridSearchCV)
    )
    assert kernel.length_scale == 1
    assert_allclose(ours, theirs)
    assert ours[0] > ours[1]
