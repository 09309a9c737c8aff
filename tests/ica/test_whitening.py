import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sklearn_osh._ica import whitening
from sklearn_osh._ica.centred import Centred, column_means
from sklearn_osh._threads import thread_team


def axes_of(X, wanted=None):
    with thread_team() as team, np.errstate(all="ignore"):
        return whitening.principal_axes(Centred(X, column_means(X, team), team), wanted)


def of_rank(rank, n_samples, n_features, seed=0):
    """A table whose singular values fall evenly from 1 to 0.1, scaled to entries of about 1."""
    rng = np.random.default_rng(seed)
    left = rng.normal(size=(n_samples, rank))
    left = np.linalg.qr(left - left.mean(axis=0))[0]
    right = np.linalg.qr(rng.normal(size=(n_features, rank)))[0]
    return (left * np.linspace(1, 0.1, rank)) @ right.T * np.sqrt(n_samples * n_features / rank)


def assert_whitens(axes, X, atol):
    X = X.astype(np.float64)
    white = (X - X.mean(axis=0)) @ axes.directions.T / axes.deviations
    assert_allclose(white.T @ white / len(X), np.eye(white.shape[1]), atol=atol)


def assert_equal_to_svd(axes, X):
    count = len(axes.shares)
    _, values, directions = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    assert_allclose(axes.deviations, values[:count] / np.sqrt(len(X)), rtol=1e-9)
    assert_allclose(axes.shares, values[:count] ** 2 / sum(values**2), rtol=1e-9)
    assert_allclose(abs(axes.directions @ directions[:count].T), np.eye(count), atol=1e-5)


@pytest.mark.parametrize("shape", [(200, 30), (30, 200), (30, 30)])
@pytest.mark.parametrize(("wanted", "count"), [(2, 2), (12, 12), (20, 12), (None, 12)])
def test_axes_are_those_of_the_svd(shape, wanted, count):
    X = of_rank(12, *shape) + 3
    axes = axes_of(X, wanted)
    assert len(axes.shares) == count
    assert_equal_to_svd(axes, X)


@pytest.mark.parametrize("shape", [(300, 200), (200, 300)])
def test_a_few_axes_of_a_large_table_need_no_gram_matrix(shape, monkeypatch):
    monkeypatch.setattr(whitening, "_LANCZOS_MIN_SIZE", 0)
    monkeypatch.delattr(Centred, "gram")
    X = np.random.default_rng(0).normal(size=shape) / np.arange(1, shape[1] + 1)
    assert_equal_to_svd(axes_of(X, 3), X)


def test_the_gram_matrix_takes_over_where_lanczos_gives_up(monkeypatch):
    monkeypatch.setattr(whitening, "_LANCZOS_MIN_SIZE", 0)
    X = np.random.default_rng(0).normal(size=(300, 200))
    assert_equal_to_svd(axes_of(X, 4), X)


@pytest.mark.parametrize("shape", [(300, 60), (60, 300)])
def test_a_span_proposed_in_float32_still_whitens_to_float64(shape, monkeypatch):
    monkeypatch.setattr(whitening, "_FLOAT32_MIN_WORK", 0)
    X = of_rank(30, *shape) + 1000
    axes = axes_of(X, 10)
    assert_equal_to_svd(axes, X)
    assert_whitens(axes, X, atol=1e-10)


@given(st.floats(0.01, 0.9999))
def test_a_share_gets_the_fewest_axes_that_hold_it(share):
    shares = axes_of(of_rank(12, 50, 20), share).shares
    assert shares[:-1].sum() < share <= shares.sum()


@given(
    rank=st.integers(1, 8),
    n_samples=st.sampled_from([9, 40, 500]),
    n_features=st.sampled_from([8, 40, 300]),
    dtype=st.sampled_from([np.float32, np.float64]),
    offset=st.sampled_from([0, 1, 1000]),
    scale=st.sampled_from([1e-25, 1, 1e25]),
)
def test_the_rank_is_found_whatever_the_precision_offset_and_scale(
    rank, n_samples, n_features, dtype, offset, scale
):
    X = ((of_rank(rank, n_samples, n_features) + offset) * scale).astype(dtype)
    axes = axes_of(X)
    assert len(axes.shares) == rank
    assert_whitens(axes, X, atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("rank", "shape"), [(6, (500, 6)), (4, (500, 9)), (4, (40, 100))])
def test_small_columns_are_not_taken_for_the_rounding_of_large_ones(dtype, rank, shape):
    scales = np.random.default_rng(0).permutation(np.logspace(-8, 8, shape[1]))
    X = (of_rank(rank, *shape) * scales).astype(dtype)
    axes = axes_of(X)
    assert len(axes.shares) == rank
    assert_whitens(axes, X, atol=1e-6)


def test_sums_made_in_float32_add_nothing_to_the_rank():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 60), np.float32) @ rng.standard_normal((60, 80), np.float32)
    assert len(axes_of(X).shares) == 60


def test_a_source_too_weak_for_float32_counts_in_float64():
    X = of_rank(3, 500, 6) + 1e-8 * of_rank(1, 500, 6, seed=1)
    assert len(axes_of(X).shares) == 4
    assert len(axes_of(X.astype(np.float32)).shares) == 3


def test_the_rounding_of_an_offset_is_passed_over_for_a_weaker_true_axis():
    rng = np.random.default_rng(0)
    X = np.column_stack([1e16 + 2 * rng.integers(2, size=100), 1e-3 * rng.normal(size=100)])
    assert_allclose(abs(axes_of(X, 1).directions), [[0, 1]], atol=1e-3)


@pytest.mark.parametrize("size", [20, 50, 130])
def test_a_count_may_end_among_equal_variances(size):
    axes = axes_of(np.eye(size), 2)
    assert len(axes.shares) == 2
    assert_whitens(axes, np.eye(size), atol=1e-10)
