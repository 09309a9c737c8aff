import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_osh._ica.contrasts import CONTRASTS

FORMULAS = {
    "logcosh": lambda y: np.logaddexp(y, -y) - np.log(2),
    "exp": lambda y: -np.exp(-(y**2) / 2),
    "cube": lambda y: y**4 / 4,
}


@pytest.mark.parametrize("name", CONTRASTS)
def test_values_and_derivatives_are_those_of_the_formula(name):
    y, G, step = np.random.default_rng(0).laplace(size=(3, 50)), FORMULAS[name], 1e-4
    g, sums, slopes = CONTRASTS[name](y.copy())
    assert_allclose(sums, G(y).sum(axis=1))
    assert_allclose(g, (G(y + step) - G(y - step)) / (2 * step), atol=1e-6)
    curvatures = (G(y + step) - 2 * G(y) + G(y - step)) / step**2
    assert_allclose(slopes, curvatures.sum(axis=1), rtol=1e-5)


@pytest.mark.parametrize("name", CONTRASTS)
def test_outliers_stay_finite_in_float32(name):
    for result in CONTRASTS[name](np.array([[-1e4, 0, 1e4]], np.float32)):
        assert result.dtype == np.float32
        assert np.isfinite(result).all()
