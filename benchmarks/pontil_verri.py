"""Tables 1 to 8 of Pontil and Verri (1998) on COIL-100, and an augmented model beside them.

    python -m benchmarks.pontil_verri [PART ...]

Figures are percent error on the views between the training views. `docs/pontil_verri.rst` gives
the protocol and discusses the results.
"""

import argparse
import copy
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.linear_model import Perceptron
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from sklearn_osh import (
    AugmentedClassifier,
    BlockAverage,
    NoiseCorrupter,
    Occluder,
    OSHClassifier,
    ShiftCorrupter,
    TournamentMulticlass,
)
from sklearn_osh.datasets import fetch_coil100, split_views

# The objects in the pairs of smallest margin; then the same with one packet of gum out of three.
HARD_32 = (1, 4, 6, 7, 8, 11, 15, 19, 21, 23, 27, 28, 31, 38, 42, 44)
HARD_32 += (54, 61, 62, 63, 67, 69, 75, 76, 78, 82, 84, 91, 92, 93, 98, 100)
HARD_30 = tuple(number for number in HARD_32 if number not in (84, 98))
TOY_CARS = (6, 8)
# What the augmented model's recipe was chosen on: see `stand_ins`. None is among the hard 32.
FAINT = (2, 12, 13, 16, 17, 22, 26, 29, 37, 41, 43, 48, 51, 52, 60, 79)
STRONG = (3, 46, 49, 68)
GREYS = (0, 255)
# Random corruptions are averaged over this many draws: more take longer and wander less.
N_DRAWS = 5


@dataclass(frozen=True)
class Corruption:
    """What happens to a test view: a shift and noise at 128 x 128, and occlusions at 32 x 32."""

    shift: int = 0
    noise: int = 0
    window: int = 0
    columns: int = 0
    rows: int = 0
    out_of_range: str = "keep"

    def draws(self, images, side=32):
        """Yield the corrupted images, averaged to `side` pixels, once for each seed."""
        is_random = self != Corruption(shift=self.shift)
        noise = {"out_of_range": self.out_of_range, "value_range": GREYS}
        lines = {"n_columns": self.columns, "n_rows": self.rows}
        for seed in range(N_DRAWS if is_random else 1):
            yield make_pipeline(
                ShiftCorrupter(self.shift) if self.shift else None,
                NoiseCorrupter(self.noise, **noise, random_state=seed) if self.noise else None,
                BlockAverage(128 // side),
                Occluder(self.window, **lines, value_range=GREYS, random_state=seed),
            ).fit_transform(images)

    def __str__(self):
        clean = vars(Corruption())
        levels = [f"{name} {level}" for name, level in vars(self).items() if level != clean[name]]
        return ", ".join(levels) or "none"


# The paper's figures. Pairs are for 32 and for 30 objects.
NOISE = {
    Corruption(noise=25): (0.3, 0.0),
    Corruption(noise=50): (0.8, 0.1),
    Corruption(noise=75): (1.1, 0.2),
    Corruption(noise=100): (1.6, 0.2),
    Corruption(noise=150): (2.7, 0.7),
    Corruption(noise=200): (6.2, 1.8),
    Corruption(noise=250): (11.0, 5.8),
}
RESOLUTIONS = {8: (2.8, 0.5), 16: (2.1, 0.3), 32: (1.6, 0.2), 64: (0.9, 0.1), 128: (0.3, 0.0)}
SHIFTS = {
    Corruption(shift=3): (0.6, 0.1),
    Corruption(shift=5): (2.0, 0.8),
    Corruption(shift=7): (6.7, 4.8),
    Corruption(shift=10): (18.6, 12.5),
}
NOISY_SHIFTS = {
    Corruption(shift=3, noise=25): (0.6, 0.1),
    Corruption(shift=3, noise=50): (0.8, 0.1),
    Corruption(shift=3, noise=100): (1.8, 0.2),
    Corruption(shift=3, noise=150): (3.0, 0.5),
    Corruption(shift=5, noise=25): (2.1, 0.6),
    Corruption(shift=5, noise=50): (2.7, 0.8),
    Corruption(shift=5, noise=100): (4.1, 1.3),
    Corruption(shift=5, noise=150): (7.3, 2.7),
}
WINDOWS = {
    Corruption(window=4): (0.7, 0.4),
    Corruption(window=6): (2.0, 1.2),
    Corruption(window=8): (5.7, 4.3),
    Corruption(window=10): (12.7, 10.8),
}
LINES = {
    Corruption(columns=1, rows=1): (2.1, 1.3),
    Corruption(columns=1, rows=2): (3.2, 1.9),
    Corruption(columns=2, rows=1): (4.5, 2.8),
    Corruption(columns=2, rows=2): (6.1, 3.2),
}
PERCEPTRONS = {  # single, averaged, and the SVM
    Corruption(noise=50): (2.8, 1.7, 0.0),
    Corruption(noise=100): (7.1, 4.3, 0.0),
    Corruption(noise=150): (16.1, 9.6, 0.0),
    Corruption(noise=200): (25.4, 14.8, 0.0),
    Corruption(noise=250): (29.3, 20.2, 0.0),
    Corruption(noise=300): (33.3, 25.4, 4.2),
}
PAPER = NOISE | SHIFTS | NOISY_SHIFTS | WINDOWS | LINES
# The rows on which whole models are compared.
SUMMARY = [Corruption(noise=100), Corruption(noise=250), *SHIFTS]
SUMMARY += [Corruption(shift=5, noise=150), *WINDOWS, *LINES]


@dataclass(frozen=True)
class Views:
    """Views at 128 x 128, to train on those at every 10 degrees and test on the others."""

    images: np.ndarray
    objects: np.ndarray
    angles: np.ndarray

    def training_set(self, side=32):
        train, _ = split_views(self.angles)
        small = BlockAverage(128 // side).fit_transform(self.images[train])
        return flat(small), self.objects[train]

    def errors(self, models, corruption, side=32):
        """Return each model's percent error on the same corrupted test views."""
        _, test = split_views(self.angles)
        accuracies = [
            [model.score(flat(images), self.objects[test]) for model in models]
            for images in corruption.draws(self.images[test], side)
        ]
        return 100 * (1 - np.mean(accuracies, axis=0))


def flat(images):
    return images.reshape(len(images), -1)


coil = cache(fetch_coil100)


def views_of(objects):
    chosen = np.isin(coil().target, objects)
    return Views(coil().images[chosen], coil().target[chosen], coil().angles[chosen])


def random_sets():
    random = np.random.default_rng(0)
    return [1 + random.choice(100, 32, replace=False) for _ in range(20)]


def stand_ins():
    """Return 16 classes as alike as the hard 32, made from other objects, which are all easy.

    Each is a quarter of an object of its own and three quarters of one that four classes share.
    """
    faint, strong = views_of(FAINT), views_of(STRONG)
    shared = np.tile(strong.images, (len(FAINT) // len(STRONG), 1, 1))
    return Views(0.25 * faint.images + 0.75 * shared, faint.objects, faint.angles)


def hard_margin():
    return OSHClassifier(kernel="linear", C=np.inf)


def knockout(views, side=32):
    """Return the paper's recogniser, trained."""
    return TournamentMulticlass(hard_margin()).fit(*views.training_set(side))


def augmented(views):
    """Return the model that goes beyond the paper, trained."""
    return AugmentedClassifier(
        make_pipeline(BlockAverage(2), OSHClassifier(C=10, gamma=5e-6)),
        [
            ("shift", ShiftCorrupter((-3, 3))),
            ("window", Occluder((4, 12), value_range=GREYS)),
            ("lines", Occluder(0, n_rows=2, n_columns=2, value_range=GREYS)),
            ("noise", NoiseCorrupter(60)),
        ],
        n_copies=[8, 24, 12, 4],
        random_state=0,
    ).fit(*views.training_set())


def show(title, columns, rows, digits=1):
    """Print rows of figures, keyed by their labels, as a reStructuredText table."""
    cells = [[str(label), *(f"{x:.{digits}f}" for x in row)] for label, row in rows.items()]
    widths = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    rule = ["=" * width for width in widths]
    print(f"\n{title}\n")
    for label, *figures in [rule, columns, rule, *cells, rule]:
        aligned = map(str.rjust, figures, widths[1:], strict=True)
        print(label.ljust(widths[0]), *aligned, sep="  ", flush=True)


def show_both_sets(title, heading, paper, ours):
    """Print the paper's figures and ours for 32 objects, and then for 30."""
    rows = {
        label: (paper_32, ours_32, paper_30, ours_30)
        for (label, (paper_32, paper_30)), ours_32, ours_30 in zip(
            paper.items(), *ours, strict=True
        )
    }
    show(title, [heading, "paper, 32", "ours, 32", "paper, 30", "ours, 30"], rows)


def show_summary(title, columns, rows):
    show(title, ["corruption", *columns], rows | {"sum": np.sum(list(rows.values()), axis=0)})


def plain_error(objects):
    views = views_of(objects)
    return views.errors([knockout(views)], Corruption())[0]


def plain_table():
    rows = {
        "20 random sets of 32": [np.mean([plain_error(objects) for objects in random_sets()])],
        "the hard 32": [plain_error(HARD_32)],
        "all 100": [plain_error(range(1, 101))],
    }
    show("Table 1: plain images (the paper's average is 0.03)", ["objects", "ours"], rows, digits=2)


def corruption_table(title, paper):
    ours = []
    for views in map(views_of, (HARD_32, HARD_30)):
        model = knockout(views)
        ours.append([views.errors([model], corruption)[0] for corruption in paper])
    show_both_sets(title, "corruption", paper, ours)


def resolution_table():
    noise = Corruption(noise=100)
    ours = [
        [views.errors([knockout(views, side)], noise, side)[0] for side in RESOLUTIONS]
        for views in map(views_of, (HARD_32, HARD_30))
    ]
    show_both_sets("Table 3: noise 100 at each resolution", "side", RESOLUTIONS, ours)


def out_of_range_table():
    views = views_of(HARD_32)
    model = knockout(views)
    rows = {
        rule: views.errors([model], Corruption(noise=100, out_of_range=rule))
        for rule in ("keep", "clip", "rescale")
    }
    show("Noise 100, by what becomes of values outside 0 to 255", ["out_of_range", "ours"], rows)


def perceptron_table():
    views = views_of(TOY_CARS)
    X, y = views.training_set()
    starts = np.random.default_rng(0).normal(size=(10, 1, X.shape[1]))
    # With this step a mistake adds the view, scaled to 0-1, to weights that start near 1.
    perceptrons = [
        Perceptron(eta0=1 / 255, tol=None, random_state=seed).fit(X, y, coef_init=start)
        for seed, start in enumerate(starts)
    ]
    average = copy.copy(perceptrons[0])
    average.coef_ = np.mean([perceptron.coef_ for perceptron in perceptrons], axis=0)
    average.intercept_ = np.mean([perceptron.intercept_ for perceptron in perceptrons], axis=0)
    models = [*perceptrons, average, hard_margin().fit(X, y)]

    def summarise(figures):
        return np.mean(figures[:-2]), *figures[-2:]

    names = ["single", "averaged", "SVM"]
    rows = {
        corruption: np.ravel([paper, summarise(views.errors(models, corruption))], order="F")
        for corruption, paper in PERCEPTRONS.items()
    }
    columns = [f"{whose}, {name}" for name in names for whose in ("paper", "ours")]
    show("Table 8: perceptrons on two toy cars", ["corruption", *columns], rows)
    signs = np.where(y == y.max(), 1, -1)
    gaps = [min(signs * m.decision_function(X)) / np.linalg.norm(m.coef_) for m in models]
    show("Grey levels to the nearest training view", ["model", *names], {"gap": summarise(gaps)})


def strategy_table():
    views = views_of(HARD_32)
    rivals = hard_margin(), OneVsRestClassifier(hard_margin())
    models = [knockout(views), *(rival.fit(*views.training_set()) for rival in rivals)]
    rows = {corruption: views.errors(models, corruption) for corruption in [Corruption(), *SUMMARY]}
    show_summary("From pairs to 32 objects", ["knockout", "voting", "one-vs-rest"], rows)


def random_set_table():
    corruptions, errors = [Corruption(shift=10), Corruption(window=10), list(LINES)[-1]], []
    for views in map(views_of, random_sets()):
        model = knockout(views)
        errors.append([views.errors([model], corruption)[0] for corruption in corruptions])
    rows = {
        corruption: [PAPER[corruption][0], *np.percentile(column, [0, 50, 100])]
        for corruption, column in zip(corruptions, np.transpose(errors), strict=True)
    }
    columns = ["corruption", "paper, 32", "best set", "median", "worst set"]
    show("The 20 random sets of 32", columns, rows)


def augmented_table():
    views = views_of(HARD_32)
    model = augmented(views)
    rows = {row: [PAPER[row][0], *views.errors([model], row)] for row in SUMMARY}
    show_summary("Beyond the paper, on the hard 32", ["paper", "augmented"], rows)
    print(f"\nOn plain images: {views.errors([model], Corruption())[0]:.2f}")


def stand_in_table():
    views = stand_ins()
    models = knockout(views), augmented(views)
    rows = {corruption: views.errors(models, corruption) for corruption in SUMMARY}
    show_summary("The stand-ins on which the recipe was chosen", ["knockout", "augmented"], rows)


PARTS = {
    "1": plain_table,
    "2": lambda: corruption_table("Table 2: noise", NOISE),
    "3": resolution_table,
    "4": lambda: corruption_table("Table 4: shifts", SHIFTS),
    "5": lambda: corruption_table("Table 5: shifts with noise", NOISY_SHIFTS),
    "6": lambda: corruption_table("Table 6: windows", WINDOWS),
    "7": lambda: corruption_table("Table 7: columns and rows", LINES),
    "8": perceptron_table,
    "out-of-range": out_of_range_table,
    "random-sets": random_set_table,
    "strategies": strategy_table,
    "stand-ins": stand_in_table,
    "augmented": augmented_table,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    for part in parts:
        PARTS[part]()
