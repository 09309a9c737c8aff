import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits
from sklearn.linear_model import RidgeClassifier

from sklearn_osh import ShiftCorrupter
from sklearn_osh.inspection import RobustnessDisplay, robustness_curve

pytestmark = pytest.mark.usefixtures("pyplot")


@pytest.mark.parametrize(("scoring", "label"), [(None, "Accuracy"), ("f1_macro", "F1 macro")])
def test_the_line_is_the_robustness_curve(scoring, label):
    X, y = load_digits(return_X_y=True)
    model = RidgeClassifier().fit(X, y)
    settings = {"corrupter": ShiftCorrupter(), "param_name": "dx", "scoring": scoring}
    display = RobustnessDisplay.from_estimator(model, X, y, param_range=iter([0, 2]), **settings)
    expected = robustness_curve(model, X, y, param_range=[0, 2], **settings)
    assert_array_equal(display.line_.get_data(), [[0, 2], expected])
    assert (display.ax_.get_xlabel(), display.ax_.get_ylabel()) == ("dx", label)


def test_models_share_axes_and_a_legend():
    first = RobustnessDisplay("dx", [0, 1], [1, 0.5]).plot(name="plain")
    second = RobustnessDisplay("dx", [0, 1], [1, 0.9]).plot(first.ax_, name="robust", marker="x")
    assert [text.get_text() for text in first.ax_.get_legend().texts] == ["plain", "robust"]
    assert second.line_.get_marker() == "x"


def test_levels_that_are_not_numbers_become_labels():
    display = RobustnessDisplay("size", [0, (2, 4)], [1, 0.5]).plot()
    assert [label.get_text() for label in display.ax_.get_xticklabels()] == ["0", "(2, 4)"]
