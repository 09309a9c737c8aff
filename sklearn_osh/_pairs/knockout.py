"""The knockout for any two-class models, which score all the samples of a match in one batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .rules import MATCH

# A match between two classes a < b, and the samples that play it.
type Fixture = tuple[int, int, NDArray[np.intp]]


@dataclass(frozen=True)
class Knockout:
    """`score(fixtures)` returns each fixture's scores, which are positive where b wins."""

    n_samples: int
    n_classes: int
    score: Callable[[list[Fixture]], list[NDArray[np.float64]]]

    def brackets(self) -> NDArray[np.void]:
        players = np.tile(np.arange(self.n_classes), (self.n_samples, 1))
        rounds = []
        while (n_matches := players.shape[1] // 2) > 0:
            matches = np.empty((self.n_samples, n_matches), dtype=MATCH)
            matches["first"] = players[:, : 2 * n_matches : 2]
            matches["second"] = players[:, 1::2]
            matches["score"] = self._play(matches["first"], matches["second"])
            matches["winner"] = np.where(matches["score"] > 0, matches["second"], matches["first"])
            players = np.hstack([matches["winner"], players[:, 2 * n_matches :]])
            rounds.append(matches)
        return np.hstack(rounds)

    def champions(self) -> NDArray[np.int32]:
        return self.brackets()["winner"][:, -1]

    def against_champions(self) -> NDArray[np.float64]:
        """Return each class's advantage over the champion, whose own entry is +inf."""
        champions, classes = self.champions()[:, None], np.arange(self.n_classes)
        scores = self._play(np.minimum(champions, classes), np.maximum(champions, classes))
        return np.where(classes < champions, -scores, scores)

    def _play(self, firsts: Any, seconds: Any) -> NDArray[np.float64]:
        """Score a table of matches, a sample to a row. A class against itself scores +inf."""
        keys = (firsts.astype(np.int64) * self.n_classes + seconds).ravel()
        order = np.argsort(keys, kind="stable")
        order = order[(firsts != seconds).ravel()[order]]
        pairs, starts = np.unique(keys[order], return_index=True)
        groups = np.split(order // firsts.shape[1], starts[1:])
        fixtures = [
            (pair // self.n_classes, pair % self.n_classes, samples)
            for pair, samples in zip(pairs.tolist(), groups, strict=True)
        ]
        scores = np.full(firsts.shape, np.inf)
        scores.flat[order] = np.concatenate(self.score(fixtures))
        return scores


def standings(against_champions: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cap the advantages at zero, and give the champion its narrowest win, in place."""
    values = against_champions
    champions = values.argmax(axis=1)
    narrowest = -values.max(axis=1, where=values < 0, initial=-np.inf)
    np.minimum(values, 0, out=values)
    # A champion by draws alone must still come first.
    narrowest[np.isinf(narrowest)] = np.finfo(float).tiny
    values[np.arange(len(values)), champions] = narrowest
    return values
