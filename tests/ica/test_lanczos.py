import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ortho_group

from sklearn_osh._ica.lanczos import leading_eigenpairs

SIZE = 200


def solve(spectrum, count, max_products):
    basis = ortho_group.rvs(SIZE, random_state=0)
    matrix = (basis * spectrum) @ basis.T
    start = np.random.default_rng(0).normal(size=(count, SIZE))
    return matrix, leading_eigenpairs(lambda rows: rows @ matrix, start, max_products)


@pytest.mark.parametrize(
    "spectrum",
    [
        pytest.param(1 / np.arange(1, SIZE + 1), id="decaying"),
        pytest.param(np.r_[[3.0] * 4, np.linspace(1, 0, SIZE - 4) ** 20], id="repeated"),
        pytest.param(np.r_[7:0:-1, np.zeros(SIZE - 7)], id="low rank"),
        pytest.param(np.ones(SIZE), id="identity"),
    ],
)
def test_finds_the_leading_pairs(spectrum):
    matrix, (values, vectors) = solve(spectrum, count=5, max_products=20)
    assert_allclose(values, spectrum[:5], rtol=1e-9)
    assert_allclose(vectors @ vectors.T, np.eye(5), atol=1e-12)
    assert_allclose(vectors @ matrix, values[:, None] * vectors, atol=1e-5)


def test_gives_up_on_a_flat_spectrum():
    assert solve(np.linspace(2, 1, SIZE), count=5, max_products=4)[1] is None


def test_gives_up_when_more_pairs_are_wanted_than_the_rank():
    assert solve(np.r_[2.0, 1.0, np.zeros(SIZE - 2)], count=5, max_products=4)[1] is None
