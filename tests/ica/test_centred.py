import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_osh._ica import centred
from sklearn_osh._ica.centred import Centred, column_means
from sklearn_osh._threads import thread_team


@given(st.integers(1, 60), st.integers(1, 60), st.integers(1, 200), st.sampled_from("CF"))
def test_products_in_tiles_equal_those_of_the_whole_table(n_rows, n_columns, tile_values, order):
    rng = np.random.default_rng(0)
    X = np.asarray(rng.normal(5, 1, (n_rows, n_columns)), order=order)
    whole = X - X.mean(axis=0)
    gram = whole @ whole.T if n_rows < n_columns else whole.T @ whole
    with pytest.MonkeyPatch.context() as patch, thread_team(2) as team:
        patch.setattr(centred, "_TILE_VALUES", tile_values)
        patch.setattr(centred, "_WAITING_VALUES", tile_values)
        table = Centred(X, column_means(X, team), team)
        assert_allclose(table.sum_of_squares(), np.trace(gram), atol=1e-9)
        assert_allclose(table.gram(), gram, atol=1e-9)
        assert_allclose(table.gram_times(gram[:3]), gram[:3] @ gram, atol=1e-9)
        assert_allclose(table.project(X[:3]), whole @ X[:3].T, atol=1e-9)
        assert_allclose(table.project(X.T[:3], columns=True), whole.T @ X[:, :3], atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_mean_of_a_constant_column_is_exact(dtype):
    X = np.tile(np.array([0.1, 1e30 / 3, -7.7], dtype), (10_001, 1))
    with thread_team() as team:
        assert_array_equal(column_means(X, team), X[0], strict=True)
