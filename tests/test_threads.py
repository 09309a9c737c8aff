import gc
import multiprocessing
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

from sklearn_osh import OSHClassifier
from sklearn_osh._threads import thread_team
from tests.problems import blobs

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and interval timers")


def blas_limits():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def coefficients(seed):
    return OSHClassifier(n_jobs=2).fit(*blobs([300] * 3, 100, 0.1, seed)).dual_coef_


def test_a_team_is_as_large_as_blas_is_allowed():
    for allowed in (1, 2):
        with threadpool_limits(allowed, "blas"), thread_team() as team, thread_team() as inner:
            assert team.size == inner.size == allowed
            assert set(blas_limits()) == {1}


def test_the_first_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError), thread_team(3) as team:
        team.map(lambda number: 1 / number, range(-50, 50))


def test_overlapping_fits_give_the_same_models_and_restore_blas():
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = blas_limits()
        together = list(pool.map(coefficients, range(8)))
        assert blas_limits() == before
    for seed, coef in enumerate(together):
        assert_array_equal(coef, coefficients(seed))


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_a_fit_gives_the_same_model_and_has_its_blas_back():
    expected, before = coefficients(0), blas_limits()
    with thread_team(2), multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(coefficients, [0]).get(60), expected)
        assert pool.apply_async(blas_limits).get(60) == before


@pytest.fixture
def ctrl_c_soon():
    def arm():
        signal.setitimer(signal.ITIMER_REAL, 0.2)

    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    threads, limits = set(threading.enumerate()), blas_limits()
    gc.disable()  # Python drops an interrupt that lands in hypothesis's collection callback
    yield arm
    gc.enable()
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, handler)
    assert set(threading.enumerate()) <= threads
    assert blas_limits() == limits


@posix
@pytest.mark.parametrize("sizes", [[30_000] * 2, [10_000] * 5, [150] * 300])
def test_ctrl_c_in_fit_leaves_no_thread_and_no_model(sizes, ctrl_c_soon):
    X, y = blobs(sizes, n_features=20, spread=0)
    model = OSHClassifier(C=100, n_jobs=2, verbose=True)
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    assert vars(model) == model.get_params()


@posix
def test_ctrl_c_stops_predict(ctrl_c_soon):
    model = OSHClassifier(n_jobs=2).fit(*blobs([3000] * 2, spread=0))
    X = blobs([3_000_000])[0]
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        model.decision_function(X)
