import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from sklearn_osh import BlockAverage, OSHClassifier, TournamentMulticlass
from sklearn_osh.inspection import BracketDisplay

pytestmark = pytest.mark.usefixtures("pyplot")

X, y = (array[:200] for array in load_digits(return_X_y=True))


@pytest.mark.parametrize("player", [None, KNeighborsClassifier(1)])
@pytest.mark.parametrize("index", [4, -1])
def test_the_champion_is_the_prediction(player, index):
    model = make_pipeline(BlockAverage(2), TournamentMulticlass(player)).fit(X, y)
    display = BracketDisplay.from_estimator(model, X, index=index)
    assert display.ax_.get_title() == f"Champion: {model.predict(X)[index]}"
    assert len(display.ax_.texts) == 9


def test_each_result_stands_in_its_round_between_its_players():
    matches = [("a", "b", "b", 1.5), ("c", "d", "c", -0.25), ("b", "c", "b", -1)]
    ax = BracketDisplay(list("abcde"), [*matches, ("b", "e", "e", 2)]).plot().ax_
    assert {text.get_text(): text.xy for text in ax.texts} == {
        "b by 1.50": (1, 0.5),
        "c by 0.25": (1, 2.5),
        "b by 1.00": (2, 1.5),
        "e by 2.00": (3, 2.75),
    }
    red = [line.get_xydata().tolist() for line in ax.lines if line.get_color() == "tab:red"]
    assert red == [[[0, 4], [3, 4], [3, 2.75]], [[3, 2.75], [4, 2.75]]]


def test_the_labels_of_a_hundred_classes_do_not_overlap():
    labels = np.arange(100)
    model = TournamentMulticlass().fit(np.eye(100).repeat(2, axis=0), labels.repeat(2))
    display = BracketDisplay.from_estimator(model, np.eye(100))
    display.figure_.draw_without_rendering()
    boxes = [text.get_window_extent() for text in display.ax_.get_yticklabels()]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize(
    ("model", "index", "message"),
    [
        (OSHClassifier(), 0, "Only a TournamentMulticlass"),
        (TournamentMulticlass(), 200, "not among the 200 samples"),
        (TournamentMulticlass(), 0.5, "index must be an integer"),
    ],
)
def test_a_bracket_that_was_not_played_is_refused(model, index, message):
    with pytest.raises(ValueError, match=message):
        BracketDisplay.from_estimator(model.fit(X, y), X, index=index)
