import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits
from sklearn.decomposition import fastica

from sklearn_osh._ica.contrasts import CONTRASTS
from sklearn_osh._ica.fixed_point import find_rotation
from sklearn_osh._threads import thread_team


def whiten(X, count=None):
    return np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0][:, :count] * np.sqrt(len(X))


def rotate(white, fun="logcosh", tol=1e-5, max_iter=1000, seed=0):
    settings = {"tol": tol, "max_iter": max_iter, "random_state": np.random.RandomState(seed)}
    with thread_team() as team:
        return find_rotation(white.T, CONTRASTS[fun], team=team, **settings)


def negentropy(y):
    """The usual approximation, in which 0.37457 is the mean of log cosh over a Gaussian."""
    return np.sum((np.log(np.cosh(y)).mean(axis=0) - 0.37457) ** 2)


@pytest.fixture(scope="module")
def digits():
    return whiten(load_digits().data, 30)


def assert_stationary(y):
    moments = np.tanh(y).T @ y / len(y)
    moments *= np.sign(moments.diagonal() - np.mean(1 - np.tanh(y) ** 2, axis=0))[:, None]
    assert_allclose(moments, moments.T, atol=1e-9)


def test_the_gradient_vanishes_far_below_the_reach_of_float32(digits):
    assert_stationary(digits @ rotate(digits, tol=1e-20).matrix.T)


@pytest.mark.parametrize("seed", range(3))
def test_a_long_table_is_judged_on_all_its_samples_even_one_that_a_draw_misses(seed):
    X = np.random.default_rng(0).laplace(size=(50_000, 4))
    X[:, 0] = np.arange(len(X)) == 7
    white = whiten(X)
    y = white @ rotate(white, tol=1e-20, seed=seed).matrix.T
    assert_stationary(y)
    assert abs(np.corrcoef(X.T, y.T)[:4, 4:]).max(axis=1).min() > 0.99


def test_the_contrast_is_as_high_as_scikit_learns(digits):
    seeds = range(4)
    ours = [negentropy(digits @ rotate(digits, seed=seed).matrix.T) for seed in seeds]
    theirs = [negentropy(fastica(digits, whiten=False, random_state=seed)[2]) for seed in seeds]
    assert np.mean(ours) >= 0.98 * np.mean(theirs)


def test_momentum_keeps_a_tight_tolerance_cheap(digits):
    assert np.median([rotate(digits, tol=1e-10, seed=seed).n_iter for seed in range(3)]) <= 200


@given(
    n_samples=st.sampled_from([12, 40, 300]),
    count=st.integers(1, 10),
    draw=st.sampled_from(["standard_normal", "random", "standard_cauchy"]),
    fun=st.sampled_from(list(CONTRASTS)),
    seed=st.integers(0, 1000),
)
def test_converges_even_without_sources_to_find(n_samples, count, draw, fun, seed):
    X = getattr(np.random.default_rng(seed), draw)((n_samples, count))
    rotation = rotate(whiten(X), fun, max_iter=400, seed=seed)
    assert rotation.change <= 1e-5
    assert_allclose(rotation.matrix @ rotation.matrix.T, np.eye(count), atol=1e-12)


@pytest.mark.parametrize("max_iter", [1, 2, 7])
def test_takes_no_more_steps_than_allowed(digits, max_iter):
    rotation = rotate(digits, max_iter=max_iter)
    assert rotation.n_iter == max_iter
    assert rotation.change > 1e-5


def test_stops_when_only_rounding_is_left():
    rotation = rotate(whiten(np.random.default_rng(0).laplace(size=(500, 4))), tol=0)
    assert rotation.n_iter < 300
    assert rotation.change < 1e-18
