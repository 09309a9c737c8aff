"""Work sent through joblib to a real Dask cluster on loopback."""

import contextlib
import os
from functools import partial

import numpy as np
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from numpy.testing import assert_array_equal
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_osh import BlockAverage, OSHClassifier, OSHClassifierCV, TournamentMulticlass
from tests.problems import blobs

X, y = blobs([60] * 4, n_features=64, spread=0.2)
GRID = {"C": [0.1, 1, 10], "gamma": ["scale", 0.001]}
SEARCHES = [GridSearchCV, OSHClassifierCV]


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def worker_ids(client):
    return set(client.run(os.getpid).values())


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_runs_on_the_workers_and_gives_the_local_answer(client, search):
    scoring = {"accuracy": "accuracy", "process": lambda *_: os.getpid()}
    local = search(OSHClassifier(), GRID, scoring=scoring, refit="accuracy").fit(X, y)
    with parallel_config(backend="dask"):
        remote = search(OSHClassifier(), GRID, scoring=scoring, refit="accuracy").fit(X, y)
    for fold in range(5):
        assert set(remote.cv_results_[f"split{fold}_test_process"]) <= worker_ids(client)
        key = f"split{fold}_test_accuracy"
        assert_array_equal(remote.cv_results_[key], local.cv_results_[key])
    assert_array_equal(remote.decision_function(X), local.decision_function(X))


def test_a_pipeline_of_ours_is_searched_on_the_workers(client):
    pipeline = make_pipeline(BlockAverage(), TournamentMulticlass())
    search = GridSearchCV(pipeline, {"blockaverage__block_size": [1, 2]})
    local = search.fit(X, y).cv_results_["mean_test_score"]
    with parallel_config(backend="dask"):
        assert_array_equal(search.fit(X, y).cv_results_["mean_test_score"], local)


def test_the_tournament_fits_its_pairs_on_the_workers(client):
    class Witness(RidgeClassifier):
        def fit(self, X, y):
            self.process_ = os.getpid()
            return super().fit(X, y)

    local = TournamentMulticlass(Witness()).fit(X, y)
    with parallel_config(backend="dask"):
        remote = TournamentMulticlass(Witness()).fit(X, y)
        assert_array_equal(remote.predict(X), local.predict(X))
    assert {model.process_ for model in remote.estimators_} <= worker_ids(client)


@pytest.fixture
def die_once(client, tmp_path):
    """A function that ends the first worker to call it."""

    def die():
        with contextlib.suppress(FileExistsError):
            (tmp_path / "died").mkdir()
            os._exit(1)

    client.wait_for_workers(2)
    yield die
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize("search", SEARCHES)
def test_a_worker_that_dies_mid_search_loses_nothing(die_once, search, client, monkeypatch):
    def score(model, X, y):
        if model.C == 1:
            die_once()
        return np.mean(model.predict(X) == y)

    if search is GridSearchCV:  # the manual's two lines, which keep its data on every worker
        client.amm.stop()
        monkeypatch.setattr(client, "scatter", partial(client.scatter, broadcast=True))
    with parallel_config(backend="dask"):
        remote = search(OSHClassifier(), GRID, scoring=score).fit(X, y)
    local = search(OSHClassifier(), GRID).fit(X, y)
    assert_array_equal(remote.cv_results_["mean_test_score"], local.cv_results_["mean_test_score"])


def test_a_worker_that_dies_mid_tournament_loses_nothing(die_once):
    class Mortal(RidgeClassifier):
        def fit(self, X, y):
            die_once()
            return super().fit(X, y)

    with parallel_config(backend="dask"):
        remote = TournamentMulticlass(Mortal()).fit(X, y)
    local = TournamentMulticlass(RidgeClassifier()).fit(X, y)
    assert_array_equal(remote.predict(X), local.predict(X))
