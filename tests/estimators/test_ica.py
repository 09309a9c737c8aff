import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA, FastICA
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from sklearn_osh import ICAFeatures, OSHClassifier
from sklearn_osh.datasets import fetch_coil20, split_views


def mixture(n_samples=3000, n_sources=4, n_features=7):
    """Mixtures of sources that are peaked and flat by turns, and those sources."""
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(n_samples, n_sources))
    sources[:, ::2] = rng.uniform(-2, 2, sources[:, ::2].shape)
    return sources @ rng.normal(size=(n_sources, n_features)), sources


def assert_same_signals(found, expected, correlation=0.99):
    """The signals found are white, and are those expected up to order, sign and scale."""
    assert found.shape == expected.shape
    count = found.shape[1]
    assert_allclose(np.cov(found.T, ddof=0), np.eye(count), atol=1e-3)
    matches = abs(np.corrcoef(expected.T, found.T)[:count, count:])
    assert matches.max(axis=1).min() >= correlation


@pytest.mark.parametrize("fun", ["logcosh", "exp", "cube"])
@pytest.mark.parametrize("shape", [(3000, 4, 7), (800, 3, 900)], ids=["tall", "wide"])
def test_recovers_the_sources_that_scikit_learn_does(fun, shape):
    X, sources = mixture(*shape)
    settings = {"n_components": shape[1], "fun": fun, "tol": 1e-12, "random_state": 0}
    features = ICAFeatures(**settings).fit_transform(X)
    assert_same_signals(features, sources)
    assert_same_signals(features, FastICA(**settings).fit_transform(X), correlation=1 - 1e-8)


DISGUISES = {
    "constant columns": lambda X: np.c_[np.zeros(len(X)), X, np.full(len(X), 1e30 / 3)],
    "copied columns": lambda X: np.c_[X, X[:, :3], -X[:, :1]],
    "common reference": lambda X: X - X.mean(axis=1, keepdims=True),
    "offset": lambda X: X + 1e4,
    "one huge column": lambda X: X * np.r_[1, 1e12, np.ones(5)],
    "graded columns": lambda X: X * np.logspace(-9, 9, 7),
    "tiny": lambda X: X * 1e-30,
    "huge": lambda X: X * 1e30,
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n_components", [4, None])
@pytest.mark.parametrize("disguise", DISGUISES)
def test_recovers_sources_from_awkward_columns(disguise, n_components, dtype):
    X, sources = mixture()
    X = DISGUISES[disguise](X).astype(dtype)
    assert_same_signals(ICAFeatures(n_components, random_state=0).fit_transform(X), sources)


@pytest.mark.parametrize(("scale", "offset"), [(1e-300, 0), (1e300, 0), (1, 1e12)])
def test_recovers_sources_across_the_range_of_float64(scale, offset):
    X, sources = mixture()
    features = ICAFeatures(None, random_state=0).fit_transform(X * scale + offset)
    assert_same_signals(features, sources)


@pytest.mark.parametrize(
    ("X", "rank"),
    [
        pytest.param(mixture()[0], 4, id="few sources"),
        pytest.param(mixture()[0].astype(np.float16), 4, id="float16"),
        pytest.param(mixture(100, 3, 3)[0], 3, id="few columns"),
        pytest.param(mixture(5, 20, 20)[0], 4, id="few samples"),
        pytest.param(np.tile(mixture(3, 20, 50)[0], (10, 1)), 2, id="repeated samples"),
    ],
)
def test_a_count_above_the_rank_is_cut_with_a_warning(X, rank):
    with pytest.warns(UserWarning, match=f"n_components=6 is above the rank.* cut to {rank}"):
        ica = ICAFeatures(6, random_state=0).fit(X)
    assert ica.n_components_ == len(ica.get_feature_names_out()) == rank
    assert_allclose(np.cov(ica.transform(X).T, ddof=0), np.eye(rank), atol=1e-8)


def test_spans_what_pca_spans():
    X = load_digits().data
    ica, pca = ICAFeatures(random_state=0).fit(X), PCA(0.9).fit(X)
    assert ica.n_components_ == pca.n_components_
    assert_allclose(ica.explained_variance_ratio_.sum(), pca.explained_variance_ratio_.sum())
    restored = ica.inverse_transform(ica.transform(X))
    assert_allclose(restored, pca.inverse_transform(pca.transform(X)), atol=1e-9)
    assert_allclose(ica.mixing_, np.linalg.pinv(ica.components_), atol=1e-9)
    assert_allclose(ica.transform(X), (X - ica.mean_) @ ica.components_.T, atol=1e-9)


def test_components_descend_in_variance_and_peak_upwards():
    X = load_digits().data
    ica = ICAFeatures(10, random_state=0).fit(X)
    variances = np.sum(ica.mixing_**2, axis=0)
    assert_allclose(ica.explained_variance_ratio_, variances / X.var(axis=0).sum())
    assert np.all(np.diff(variances) < 0)
    assert np.all(ica.mixing_.max(axis=0) > -ica.mixing_.min(axis=0))


def test_order_and_signs_do_not_depend_on_the_seed_or_the_order_of_rows():
    X, _ = mixture()
    first = ICAFeatures(4, tol=1e-12, random_state=0).fit(X)
    for seed in range(1, 5):
        other = ICAFeatures(4, tol=1e-12, random_state=seed).fit(X[::-1])
        assert_allclose(other.components_, first.components_, atol=1e-4)


@pytest.mark.parametrize("shape", [(20_000, 20, 40), (100, 20, 5000)], ids=["tall", "wide"])
def test_the_number_of_threads_changes_no_bit(shape):
    X, _ = mixture(*shape)
    results = []
    for n_threads in 1, 2, 3:
        with threadpool_limits(n_threads):
            results.append(ICAFeatures(16, random_state=0).fit_transform(X))
    assert_array_equal(results[0], results[1])
    assert_array_equal(results[0], results[2])


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.uint8, np.int64, bool])
def test_float32_is_kept_and_all_else_becomes_float64(dtype):
    X = load_digits().data[:200].astype(dtype)
    expected = np.float32 if dtype == np.float32 else np.float64
    ica = ICAFeatures(5, random_state=0).fit(X)
    features = ica.transform(X)
    for array in features, ica.inverse_transform(features), ica.components_, ica.mixing_, ica.mean_:
        assert array.dtype == expected
    assert ica.transform(X.astype(np.float32)).dtype == np.float32
    assert ica.transform(X.astype(np.float64)).dtype == np.float64


@pytest.mark.parametrize("shape", [(8, 8), (4, 8, 2)])
def test_a_stack_of_byte_images_equals_its_flat_rows(shape):
    X = load_digits().data[:300]
    images = X.reshape(-1, *shape).astype(np.uint8)
    ica = ICAFeatures(5, random_state=0)
    assert_array_equal(ica.fit_transform(images), ica.fit_transform(X))


def test_a_data_frame_keeps_its_index_and_gets_named_columns():
    frame = pd.DataFrame(mixture(200)[0], columns=list("abcdefg"), index=range(5, 205))
    ica = ICAFeatures(2, random_state=0).set_output(transform="pandas")
    features = ica.fit_transform(frame)
    assert list(ica.feature_names_in_) == list("abcdefg")
    assert list(features.columns) == ["icafeatures0", "icafeatures1"]
    assert features.index.equals(frame.index)
    assert ica.inverse_transform(features).shape == frame.shape


@pytest.mark.parametrize("n_components", [2, None])
def test_read_only_input_is_enough(n_components):
    X, _ = mixture(200)
    X.flags.writeable = False
    ica = ICAFeatures(n_components, random_state=0)
    features = ica.fit_transform(X)
    features.flags.writeable = False
    ica.inverse_transform(features)


@pytest.mark.parametrize(
    ("shape", "n_components", "copies"),
    [((20_000, 5, 400), 5, 0.5), ((400, 5, 20_000), 5, 0.5), ((1_000_000, 8, 8), None, 2.25)],
    ids=["tall", "wide", "every component"],
)
def test_fit_holds_little_beyond_the_white_data(shape, n_components, copies):
    X, _ = mixture(*shape)
    tracemalloc.start()
    try:
        with threadpool_limits(2):
            ICAFeatures(n_components, random_state=0).fit(X)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak <= copies * X.nbytes


def test_survives_pickle_and_skops():
    X, _ = mixture(200)
    ica = ICAFeatures(3, random_state=0).fit(X)
    from_skops = skops.io.loads(skops.io.dumps(ica), trusted=["sklearn_osh.ICAFeatures"])
    for restored in pickle.loads(pickle.dumps(ica)), from_skops:
        assert_array_equal(restored.transform(X), ica.transform(X))


@pytest.mark.parametrize(
    ("settings", "cure"), [({"max_iter": 2}, "Raise max_iter"), ({"tol": 0}, "Raise tol")]
)
def test_an_unfinished_iteration_warns_and_still_whitens(settings, cure):
    with pytest.warns(ConvergenceWarning, match=cure):
        features = ICAFeatures(4, random_state=0, **settings).fit_transform(mixture()[0])
    assert_allclose(np.cov(features.T, ddof=0), np.eye(4), atol=1e-10)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n_components", value) for value in (0, -1, 0.0, 1.0, 2.5, np.nan, True, "mle")],
        ("fun", "tanh"),
        ("fun", np.tanh),
        ("max_iter", 0),
        ("max_iter", 1.5),
        ("tol", -1),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        ICAFeatures(**{name: value}).fit(mixture(20)[0])


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.full((30, 3), 0.1), "rank 0"),
        (np.zeros((3, 30), np.float32), "rank 0"),
        (1 + np.eye(5) * np.finfo(float).eps, "rank 0"),
        (np.ones((1, 3)), "1 sample"),
        (np.array([[1, np.nan], [2, 3]]), "NaN"),
        (np.eye(3) * 1e-320, "Rescale X"),
        (np.eye(3, dtype=np.float32) * np.float32(3e38), "Rescale X"),
        (np.array([[1e308], [-1e308]]), "Scale X down"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow encountered in reduce")  # scikit-learn's finite check
def test_data_without_components_is_refused_and_nothing_is_fitted(X, cause):
    ica = ICAFeatures()
    with pytest.raises(ValueError, match=cause):
        ica.fit(X)
    with pytest.raises(NotFittedError):
        ica.transform(X)


def test_inverse_transform_refuses_the_wrong_number_of_features():
    X, _ = mixture(200)
    with pytest.raises(ValueError, match="7 columns, but there are 2 components"):
        ICAFeatures(2, random_state=0).fit(X).inverse_transform(X)


@pytest.fixture(scope="module")
def coil20(real_data, tmp_path_factory):
    return fetch_coil20(data_home=tmp_path_factory.mktemp("cache"), download_if_missing=False)


@pytest.mark.parametrize(
    ("classifier", "every", "published"),
    [
        (NearestCentroid(), 10, 0.8833),
        (NearestCentroid(), 30, 0.88),
        (OSHClassifier(C=100), 10, 1),
        (OSHClassifier(C=100), 30, 0.975),
    ],
)
def test_reaches_the_accuracy_of_sezer_et_al(coil20, classifier, every, published):
    train, test = split_views(coil20.angles, every)
    model = make_pipeline(ICAFeatures(20, random_state=0), classifier)
    model.fit(coil20.images[train], coil20.target[train])
    assert model.score(coil20.images[test], coil20.target[test]) >= published
    assert model[0].n_iter_ <= 100


def test_converges_on_views_of_objects(coil20):
    assert ICAFeatures(random_state=0).fit(coil20.images).n_iter_ <= 300


@pytest.mark.parametrize("name", ["usps", "mnist"])
def test_converges_on_handwritten_digits(real_data, name):
    with np.load(real_data / "sets" / f"{name}.npz") as file:
        X = file["X_test"]
    assert ICAFeatures(random_state=0).fit(X).n_iter_ <= 300
