"""How time and memory grow, and how much of the work is needed. There are no peers here."""

import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import sparse

from sklearn_osh import OSHClassifier
from sklearn_osh._pairs import large_pairs

from .. import data
from . import Workload
from .classifier import synthetic

MEGABYTE = 2**20


def resident(field):
    """Return Linux's count of this process's megabytes: "VmRSS" now, or "VmHWM" at the peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def extra_megabytes(call):
    """Return how much more memory a call held at its peak than there was before it."""
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    call()
    return resident("VmHWM") - before


def megabytes(X):
    return (X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes) / MEGABYTE


def memory(settings, split, clock):
    """The fit's figure includes the model, which its limit does not count."""
    X, y, _, _ = split
    model = OSHClassifier(**settings)
    return {
        "fit MB": extra_megabytes(lambda: model.fit(X, y)),
        "fit limit": 2 * megabytes(X) + model.cache_size + 100,
        "predict MB": extra_megabytes(lambda: model.predict(X)),
        "predict limit": megabytes(X) + 200,
    }


def many_classes(settings, split, clock):
    """Flipped, turned and inverted, each of COIL's objects makes ten classes."""
    X, y, _, _ = split
    images = X.reshape(-1, 32, 32)
    turns = [np.rot90(side, k, (1, 2)) for side in (images, images[:, ::-1]) for k in range(4)]
    X_many = np.concatenate([*turns, 1 - turns[0], 1 - turns[1]]).reshape(10 * len(X), -1)
    y_many = np.concatenate([y + 100 * k for k in range(10)])
    few = clock.seconds("100 classes", lambda: OSHClassifier(**settings).fit(X, y).fit_status_)
    many = clock.seconds(
        "1,000 classes", lambda: OSHClassifier(**settings).fit(X_many, y_many).fit_status_
    )
    return {"growth a pair": many / 499_500 / (few / 4950), "process MB": resident("VmHWM")}


def many_rows(split, clock):
    X, y, _, _ = split
    costs = []
    for n in (20_000, 200_000):
        model = OSHClassifier()
        seconds = clock.seconds(f"{n:,} rows", partial(model.fit, X[:n], y[:n]))
        costs.append(seconds / (n * len(model.support_)))
    return {"growth a row x SV": costs[1] / costs[0]}


def efficiency(settings, split, clock):
    """The answer needs each pair's support vectors against its rows."""
    X, y, _, _ = split
    model, solvers, create = OSHClassifier(**settings), [], large_pairs.Decomposition
    seconds = clock.seconds("fit", lambda: model.fit(X, y))
    with mock.patch.object(
        large_pairs, "Decomposition", lambda *a: solvers.append(create(*a)) or solvers[-1]
    ):
        model.fit(X, y)
    computed = np.sum([solver.n_values for solver in solvers])
    classes, counts = np.unique(y, return_counts=True)
    needed = sum(
        len(model.hyperplane(classes[a], classes[b]).support) * (counts[a] + counts[b])
        for b in range(len(classes))
        for a in range(b)
    )
    rate = 2 * X.shape[1] * computed / seconds
    return {"values a needed one": computed / needed, "share of GEMM rate": rate / gemm_rate()}


def gemm_rate(side=3000):
    """Return BLAS's float32 operations a second, on all cores."""
    matrix, times = np.ones((side, side), np.float32), []
    other = matrix.copy()
    for _ in range(5):
        start = time.perf_counter()
        matrix @ other
        times.append(time.perf_counter() - start)
    return 2 * side**3 / min(times)


def mnist():
    return data.pixels("mnist")


def a9a():
    return data.dense("a9a")


def noisy():
    return synthetic(20_000, 500, n_informative=50)


WORKLOADS = [
    Workload(
        "growth", "classes, linear", data.coil100, partial(many_classes, {"kernel": "linear"})
    ),
    Workload("growth", "classes, rbf", data.coil100, partial(many_classes, {"C": 10})),
    Workload("growth", "rows, 20 features", lambda: synthetic(200_000, 20), many_rows),
    Workload("memory", "mnist", mnist, partial(memory, {"C": 10})),
    Workload("memory", "mnist, cache_size=50", mnist, partial(memory, {"C": 10, "cache_size": 50})),
    Workload("memory", "a9a, cache_size=50", a9a, partial(memory, {"cache_size": 50})),
    Workload(
        "memory",
        "news20, CSR, cache_size=50",
        lambda: data.tfidf("news20"),
        partial(memory, {"C": 10, "cache_size": 50}),
    ),
    Workload("efficiency", "mnist", mnist, partial(efficiency, {"C": 10})),
    Workload("efficiency", "a9a", a9a, partial(efficiency, {})),
    Workload("efficiency", "noisy 20,000 x 500", noisy, partial(efficiency, {})),
]
