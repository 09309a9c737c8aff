import doctest
import importlib
import inspect
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.utils import estimator_checks

import sklearn_osh

ESTIMATORS = [getattr(sklearn_osh, name)() for name in sklearn_osh.__all__]
TRANSFORMERS = [estimator for estimator in ESTIMATORS if hasattr(estimator, "transform")]
MODULES = [
    importlib.import_module(f"sklearn_osh{part}") for part in ("", ".datasets", ".inspection")
]
PUBLIC = [getattr(module, name) for module in MODULES for name in module.__all__]


@pytest.mark.filterwarnings("default::sklearn.exceptions.ConvergenceWarning")
@estimator_checks.parametrize_with_checks(
    [
        *ESTIMATORS,
        sklearn_osh.OSHClassifier(kernel="linear"),
        sklearn_osh.OSHClassifier(kernel="precomputed"),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_column_names_are_checked(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_transformers_name_their_output(transformer, check):
    check(type(transformer).__name__, transformer)


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_public_names_have_a_public_home_and_examples_that_run(public):
    assert "._" not in public.__module__ or not inspect.isclass(public)
    examples = doctest.DocTestFinder().find(public, module=False, globs={})
    assert any(test.examples for test in examples)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert sum(runner.run(test).failed for test in examples) == 0


def test_an_unbuilt_checkout_says_what_to_do(tmp_path):
    source, compiled = Path(sklearn_osh.__file__).parent, shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(source, tmp_path / "sklearn_osh", ignore=compiled)
    command = [sys.executable, "-S", "-c", "import sklearn_osh"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "pip install" in result.stderr.splitlines()[-1]
