"""One sample's way through the knockout."""

from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from .._estimators.tournament import TournamentMulticlass
from .._validation import check_number
from ._drawing import axes, plain
from ._steps import pass_through, steps_of

# Inches for each class: enough for one line of small text.
LINE_INCHES = 0.16


class BracketDisplay:
    """The matches that one sample played, with each winner and how clearly it won.

    The champion's way is in red. A class that meets nobody in a round has a bye.

    Parameters
    ----------
    classes : sequence
        The labels, in the order in which they enter.
    matches : sequence of (first, second, winner, score)
        The matches in the order played.

    Attributes
    ----------
    ax_, figure_ : matplotlib Axes and Figure
        Where the bracket is drawn.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn_osh import TournamentMulticlass
    >>> from sklearn_osh.inspection import BracketDisplay
    >>> X, y = load_digits(return_X_y=True)
    >>> model = TournamentMulticlass().fit(X, y)
    >>> BracketDisplay.from_estimator(model, X, index=7).ax_.get_title()
    'Champion: 7'
    """

    def __init__(self, classes: Sequence, matches: Sequence[tuple[Any, Any, Any, float]]) -> None:
        self.classes = classes
        self.matches = matches

    @classmethod
    def from_estimator(
        cls, estimator: BaseEstimator, X: ArrayLike, *, index: int = 0, ax: Any = None
    ) -> BracketDisplay:
        """Play the tournament and draw one sample's bracket.

        Parameters
        ----------
        estimator : estimator
            A fitted `TournamentMulticlass`, alone or at the end of a pipeline, a search or an
            `AugmentedClassifier`.
        X : array-like
            Samples as `estimator` takes them; for a single image, `image[None]`.
        index : int, default=0
            Which of them to draw.
        ax : matplotlib Axes, default=None
            As in `plot`.

        Returns
        -------
        display : BracketDisplay
            The matches and their plot.
        """
        check_number("index", index, integer=True)
        *steps, tournament = steps_of(estimator)
        if not isinstance(tournament, TournamentMulticlass):
            raise ValueError(
                f"Only a TournamentMulticlass plays a bracket, not {type(tournament).__name__}."
            )
        played = tournament.matches(pass_through(steps, X))
        if not -len(played.winner) <= index < len(played.winner):
            raise ValueError(f"index={index} is not among the {len(played.winner)} samples of X.")
        columns = played.first, played.second, played.winner, played.score
        matches = zip(*(column[index].tolist() for column in columns), strict=True)
        return cls(tournament.classes_.tolist(), list(matches)).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Draw the bracket, from the first round on the left to the final on the right.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, a new figure that is tall enough for every label.

        Returns
        -------
        display : BracketDisplay
            This display.
        """
        n_classes = len(self.classes)
        n_rounds = (n_classes - 1).bit_length()
        names = [plain(label) for label in self.classes]
        round_inches = 0.07 * max(map(len, names)) + 0.7
        ax = axes(ax, (max((n_rounds + 2) * round_inches, 5), LINE_INCHES * n_classes + 1.8))
        champion = self.matches[-1][2]

        def draw(player: Any, xs: list[float], ys: list[float]) -> None:
            color, width = ("tab:red", 2) if player == champion else ("0.6", 1)
            ax.plot(xs, ys, color=color, linewidth=width, zorder=width)

        places: dict[Any, tuple[int, float]] = {c: (0, y) for y, c in enumerate(self.classes)}
        for first, second, winner, score in self.matches:
            x = max(places[first][0], places[second][0]) + 1
            y = (places[first][1] + places[second][1]) / 2
            for player in first, second:
                start, height = places[player]
                draw(player, [start, x, x], [height, height, y])
            places[winner] = x, y
            result = f"{plain(winner)} by {abs(score):.2f}"
            ax.annotate(result, (x, y), (3, 3), textcoords="offset points", size="small")
        draw(champion, [x, x + 1], [y, y])

        ax.set_yticks(range(n_classes), names, size="small")
        ax.set(xticks=range(1, n_rounds + 1), xlabel="Round", title=f"Champion: {plain(champion)}")
        ax.set(xlim=(0, n_rounds + 1), ylim=(n_classes - 0.5, -0.5), frame_on=False)
        ax.tick_params(length=0)
        self.ax_, self.figure_ = ax, ax.figure
        return self
