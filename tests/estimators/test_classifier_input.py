"""Input as people have it gives the model of clean input."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from sklearn_osh import ICAFeatures, OSHClassifier, OSHClassifierCV, TournamentMulticlass
from tests.optimality import assert_optimal
from tests.problems import KERNELS, SIZES, blobs, counts


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def untidy_csr(X):
    """Each value split in two, columns shuffled, with 64-bit indices, and read-only."""
    S, rng = sparse.csr_array(X), np.random.default_rng(0)
    rows = np.repeat(np.arange(len(X)), np.diff(S.indptr))
    order = np.lexsort([rng.random(2 * S.nnz), np.repeat(rows, 2)])
    untidy = sparse.csr_array(X.shape)
    untidy.data = read_only(np.repeat(S.data / 2, 2)[order])
    untidy.indices = read_only(np.repeat(S.indices, 2)[order].astype(np.int64))
    untidy.indptr = read_only(2 * S.indptr.astype(np.int64))
    return untidy


FORMS = {
    "float32": np.float32,
    "uint8": np.uint8,
    "big-endian": lambda X: X.astype(">f8"),
    "Fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "read-only": read_only,
    "lists": np.ndarray.tolist,
    "images": lambda X: X.reshape(-1, 2, 3, 2),
    "pandas": lambda X: pd.DataFrame(X).add_prefix("x"),
    "polars": pl.DataFrame,
    "CSC": sparse.csc_matrix,
    "COO": sparse.coo_array,
    "untidy CSR": untidy_csr,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_every_form_of_the_same_numbers_gives_the_same_scores(form, kernel):
    X, y = counts([30, 40, 20], 12, 0.4)
    X = np.round(3 * X)
    expected = OSHClassifier(kernel=kernel).fit(X, y).decision_function(X)
    given = FORMS[form](X)
    assert_allclose(OSHClassifier(kernel=kernel).fit(given, y).decision_function(given), expected)


def test_a_memory_map_is_read_in_place(tmp_path):
    X, y = blobs([300, 300])
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert_array_equal(
        OSHClassifier().fit(mapped, y).predict(mapped), OSHClassifier().fit(X, y).predict(X)
    )


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("n_features", "density"), [(10, 0.9), (150, 0.6), (150, 0.05), (3000, 0.01)]
)
def test_sparse_and_dense_mix_between_fit_and_predict(kernel, n_features, density):
    X, y = counts([20, 250, 1100 if n_features > 2000 else 200], n_features, density)
    S = sparse.csr_array(X)
    settings = KERNELS[kernel] | {"tol": 1e-7, "decision_function_shape": "ovo"}
    from_dense, from_sparse = (
        OSHClassifier(**settings).fit(X, y),
        OSHClassifier(**settings).fit(S, y),
    )
    assert_optimal(from_sparse, S, y)
    expected = from_dense.decision_function(X[:70])
    for model, probes in [(from_dense, S), (from_sparse, S), (from_sparse, X)]:
        assert_allclose(model.decision_function(probes[:70]), expected, atol=1e-5)
        assert_array_equal(model.predict(probes[:70]), from_dense.predict(X[:70]))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_matrix_too_wide_to_densify_is_fitted(kernel):
    X, y = counts([200, 200], 30, 0.3)
    S = sparse.csr_array(X)
    wide = sparse.csr_array((S.data, S.indices * 2**20, S.indptr), shape=(400, 2**25))
    settings = {"kernel": kernel, "gamma": 0.1, "tol": 1e-8, "cache_size": 100}
    scores = OSHClassifier(**settings).fit(wide, y).decision_function(wide)
    assert_allclose(scores, OSHClassifier(**settings).fit(X, y).decision_function(X), atol=1e-6)


def test_indices_outside_a_sparse_matrix_are_refused():
    S = sparse.csr_array(np.eye(4))
    S.indices[0] = 99
    with pytest.raises(ValueError, match="ind"):
        OSHClassifier().fit(S, [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("part", "place", "value"),
    [("indices", 3, 4), ("indices", 0, -1), ("indptr", 0, 1), ("indptr", 2, 9), ("indptr", 4, 9)],
)
def test_a_broken_sparse_matrix_is_not_predicted(part, place, value):
    S = sparse.csr_array(np.eye(4))
    model = OSHClassifier().fit(S, [0, 0, 1, 1])
    getattr(S, part)[place] = value
    with pytest.raises(ValueError, match=r"ind(ices|ptr|ex)"):
        model.predict(S)


def test_untidy_sparse_rows_score_as_dense_ones():
    X, y = counts([30, 30], 10, 0.5)
    model = OSHClassifier().fit(X, y)
    assert_allclose(model.decision_function(untidy_csr(X)), model.decision_function(X))


@pytest.mark.parametrize(
    "labels", [["no", "yes"], [False, True], [-7.0, 3.0], pd.Categorical(["a", "b"])]
)
def test_labels_come_back_as_they_were_given(labels):
    X, y = blobs([20, 20], spread=5)
    y = np.asarray(labels)[y]
    assert_array_equal(OSHClassifier().fit(X, pd.Series(y)).predict(X), y)


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("cache_size", [1024, 0.01])
def test_precomputed_and_callable_kernels_equal_the_built_in(sizes, cache_size):
    X, y = blobs(SIZES[sizes])
    probes, settings = X[:99] + 0.1, {"tol": 1e-8, "cache_size": cache_size}
    expected = OSHClassifier(gamma=0.25, **settings).fit(X, y).decision_function(probes)
    table = OSHClassifier(kernel="precomputed", **settings).fit(rbf_kernel(X), y)
    assert_allclose(table.decision_function(rbf_kernel(probes, X)), expected, atol=1e-6)
    called = OSHClassifier(kernel=rbf_kernel, **settings).fit(X, y)
    assert_allclose(called.decision_function(probes), expected, atol=1e-6)


def test_an_asymmetric_table_is_symmetrised_with_a_warning():
    X, y = blobs([30, 30])
    K = rbf_kernel(X)
    skew = np.triu(np.full_like(K, 0.01), 1)
    with pytest.warns(UserWarning, match="not symmetric"):
        model = OSHClassifier(kernel="precomputed").fit(K + skew - skew.T, y)
    assert_optimal(model, K, y)


@pytest.mark.parametrize("container", [list, np.array, pd.Series])
def test_a_callable_takes_strings_and_meets_only_support_vectors_in_predict(container):
    words, seen = ["aab", "aaa", "abab", "aaaaaa", "xyz", "zzy", "yxy", "zzzzzz"], set()

    def shared_letters(first, second):
        seen.update(second)
        return [[sum(b.count(letter) for letter in a) for b in second] for a in first]

    model = OSHClassifier(kernel=shared_letters).fit(container(words), [0] * 4 + [1] * 4)
    seen.clear()
    assert model.predict(container(["baa", "yyz"])).tolist() == [0, 1]
    assert seen == {words[row] for row in model.support_} != set(words)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [(lambda A, B: np.ones(3), "shape"), (lambda A, B: np.nan * (A @ B.T), "NaN")],
)
def test_a_faulty_callable_is_reported(kernel, message):
    with pytest.raises(ValueError, match=message):
        OSHClassifier(kernel=kernel).fit(*blobs([9, 9]))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sizes", ["small", "mixed"])
def test_columns_spread_by_hashing_change_nothing(kernel, sizes):
    X, y = counts(SIZES[sizes], 40, 0.2)
    probes, X[:, ::5] = X[:50].copy(), 0  # the probes use columns that no support vector does

    def spread(rows, width=2**31 - 1):
        rows = sparse.csr_array(rows)
        columns = rows.indices * (width // 40)
        return sparse.csr_array((rows.data, columns, rows.indptr), (rows.shape[0], width))

    settings = {"gamma": 0.1, "tol": 1e-8} | KERNELS[kernel]
    expected = OSHClassifier(**settings).fit(X, y).decision_function(probes)
    hashed = OSHClassifier(**settings).fit(spread(X), y)
    assert_allclose(hashed.decision_function(spread(probes)), expected, atol=1e-6)
    hashed.fit(spread(X, 2**17), y)
    assert_allclose(hashed.decision_function(spread(probes, 2**17).toarray()), expected, atol=1e-6)


@pytest.mark.parametrize("cache_size", [1024, 0.1])
def test_an_asymmetric_callable_is_averaged_with_its_transpose(cache_size):
    X, y = blobs([100, 100])

    def lopsided(a, b):
        return rbf_kernel(a, b) * (1 + np.tanh(a[:, :1]) / 10)

    table = lopsided(X, X)
    expected = OSHClassifier(kernel="precomputed", tol=1e-8).fit((table + table.T) / 2, y)
    with pytest.warns(UserWarning, match="callable kernel is not symmetric"):
        model = OSHClassifier(kernel=lopsided, tol=1e-8, cache_size=cache_size).fit(X, y)
    assert_allclose(model.dual_coef_, expected.dual_coef_, atol=1e-5)


@pytest.mark.parametrize(
    "model", [OSHClassifier(), OSHClassifierCV(), TournamentMulticlass(), ICAFeatures(2)], ids=repr
)
def test_a_stack_of_another_shape_is_refused(model):
    X, y = blobs([20, 20], 24)
    images = X.reshape(-1, 4, 6)
    apply = getattr(model.fit(images, y), "predict", None) or model.transform
    assert_array_equal(apply(X), apply(images[..., None]))
    with pytest.raises(ValueError, match=r"shape \(6, 4\), but .* shape \(4, 6\)"):
        apply(images.transpose(0, 2, 1))
