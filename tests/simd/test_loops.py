"""Each instruction set that this machine runs, against NumPy and against the others."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_osh import NoiseCorrupter, OSHClassifier
from sklearn_osh._kernels.functions import Function
from sklearn_osh._kernels.kernels import FormulaKernel
from sklearn_osh._kernels.points import Points
from sklearn_osh._simd import dispatch
from tests.optimality import assert_optimal, kernel_values
from tests.problems import KERNELS, SIZES, blobs, counts


@pytest.fixture(params=dispatch.supported())
def instruction_set(request):
    before = dispatch.current
    assert dispatch.use(request.param) == request.param
    yield
    dispatch.use(before)


@pytest.mark.parametrize(
    "function",
    [
        Function("linear"),
        *(Function("poly", 0.3, degree, 1.5) for degree in (0, 1, 2, 5)),
        *(Function("rbf", gamma) for gamma in (1e-9, 0.01, 1)),
        *(Function("sigmoid", gamma, coef0=-1) for gamma in (0.01, 1)),
    ],
    ids=repr,
)
@pytest.mark.parametrize(("n_features", "density"), [(3, 1), (130, 1), (130, 0.1), (2100, 0.01)])
@pytest.mark.parametrize(
    ("n_sources", "n_targets"), [(77, 77), (77, 3), (77, 41), (70, 77), (66, 77), (3, 77)]
)
def test_kernel_values_lie_within_their_error_bounds(
    instruction_set, function, n_features, density, n_sources, n_targets
):
    X = counts([77], n_features, density)[0]
    model = SimpleNamespace(kernel=function.name, gamma_=function.gamma, **vars(function))
    kernel = FormulaKernel(function, Points.of(X))
    vars(kernel)["origin"] = None  # which would change linear values
    matrix, rows = kernel.among(0), np.arange(77, dtype=np.int32)
    expected = kernel_values(model, X[:n_sources], X[:n_targets])
    for tiler, side in [(matrix.exact(), kernel.operand), (matrix.rough(), kernel.operand.single)]:
        if tiler is not None:
            bound = np.outer(side.errors, side.sizes) + np.outer(side.sizes, side.errors)
            bound = bound[:n_sources, :n_targets]
            values = tiler.values(rows[:n_sources], rows[:n_targets])
            if function.name == "rbf" and side is not kernel.operand:
                bound *= 1.05 * values + 1e-12
            assert np.all(np.abs(values - expected) <= bound)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sizes", SIZES)
def test_models_equal_those_of_the_widest_set(instruction_set, kernel, sizes):
    X, y = blobs(SIZES[sizes], n_features=37, spread=0.3)
    model = OSHClassifier(tol=1e-9, **KERNELS[kernel]).fit(X, y)
    scores, labels = model.decision_function(X), model.predict(X)
    assert_optimal(model, X, y)
    dispatch.use("avx512")
    assert_allclose(model.fit(X, y).decision_function(X), scores, atol=1e-6)
    assert_array_equal(model.predict(X), labels)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_images_get_the_same_noise_as_with_the_widest_set(instruction_set, dtype):
    images = np.random.default_rng(0).random((5, 13, 13)).astype(dtype)
    corrupter = NoiseCorrupter(random_state=0).fit(images)
    noisy = corrupter.transform(images)
    dispatch.use("avx512")
    assert_array_equal(corrupter.transform(images), noisy)


def test_the_environment_caps_the_choice():
    script = "from sklearn_osh._simd import dispatch; print(dispatch.current)"
    environment = os.environ | {"SKLEARN_OSH_SIMD": "Baseline"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).split() == [
        b"baseline"
    ]
    with pytest.raises(ValueError, match="SKLEARN_OSH_SIMD"):
        dispatch.use("neon")
