import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_osh._kernels.points import Points
from tests.optimality import dense
from tests.problems import counts

pytestmark = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_variance_counts_rows_by_their_weight(form, offset):
    X, weights = counts([20], 300, 0.3)[0] + offset, np.arange(20)
    variance = Points.of(form(X)).variance(weights.astype(float))
    assert variance == pytest.approx(X.repeat(weights, axis=0).var(), rel=1e-6)


def test_rows_survive_reordering_and_compression(form):
    X, rows = counts([20], 9, 0.3)[0], np.array([7, 0, 7, 19])
    points = Points.of(form(X)).take(rows)
    assert_array_equal(dense(points.matrix()), X[rows])
    assert_array_equal(dense(points.compressed().matrix()), X[rows])
    assert_allclose(points.squared_norms, (X[rows] ** 2).sum(axis=1))


def test_the_origin_moves_offset_columns_alone(form):
    X = counts([200], 5, 0.1)[0]
    assert Points.of(form(X)).origin() is None
    points = Points.of(form(X + np.array([0, 1e6, 0, 0, 0])))
    assert_allclose(dense(points.shifted(points.origin()).matrix()), X, atol=1e-9)
