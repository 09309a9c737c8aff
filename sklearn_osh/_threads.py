"""How many threads to use, the team that runs them, and BLAS held at one thread meanwhile.

These are Python threads over calls that release the GIL. They live no longer than the `fit` or
`predict` that started them, so nothing is left running after an error or carried across a fork.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cached_property
from typing import Any

import joblib
import scipy.linalg  # noqa: F401  (loads the BLAS that the compiled code calls)
from threadpoolctl import ThreadpoolController

# On Windows, Ctrl-C gets in only between waits.
WAIT_SECONDS = 0.1


class _BlasLimit:
    """Holds BLAS at one thread. The limit is process-wide, so its holders are counted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._allowed: list[int] = []

    @cached_property
    def _libraries(self) -> list[Any]:
        # The scan takes longer than a small fit.
        return ThreadpoolController().select(user_api="blas").lib_controllers

    def acquire(self) -> int:
        """Take a hold, and return how many threads BLAS is allowed without any."""
        with self._lock:
            if not self._holders:
                self._allowed = [library.num_threads for library in self._libraries]
                self._set([1] * len(self._allowed))
            self._holders += 1
            if self._allowed:
                return min(self._allowed)
            # Apple's BLAS cannot be asked, but joblib gives each worker its share by this variable.
            return int(os.environ.get("VECLIB_MAXIMUM_THREADS") or joblib.cpu_count())

    def release(self) -> None:
        with self._lock:
            self._holders = max(self._holders - 1, 0)
            if not self._holders:
                self._set(self._allowed)

    def forget_holders(self) -> None:
        """Start afresh in a forked child, where the holders' threads do not exist."""
        self._lock = threading.Lock()
        if self._holders:
            self._holders = 0
            self._set(self._allowed)

    def _set(self, counts: list[int]) -> None:
        for library, count in zip(self._libraries, counts, strict=True):
            # threadpoolctl has OpenBLAS heed only the thread that last set its limit, but the
            # first holder and the last may be any two.
            let_go = getattr(library, "clear_controlling_thread", lambda force: None)
            let_go(force=True)
            library.set_num_threads(count)
            let_go(force=True)


_blas_limit = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_blas_limit.forget_holders)


class _Abandoned(BaseException):
    """Unwinds a thread whose team has failed elsewhere."""


# The team whose task this thread is running. A team that the task starts stops when that one does.
_employer: ContextVar[Team | None] = ContextVar("employer", default=None)


class Team:
    """The calling thread and up to `size - 1` helpers, which start when first needed."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers: ThreadPoolExecutor | None = None
        self._failure: BaseException | None = None
        self._outer = _employer.get()

    def map[Task, Result](
        self, function: Callable[[Task], Result], tasks: Sequence[Task], at_most: int | None = None
    ) -> list[Result]:
        """Return `function(task)` for each task, running `at_most` of them at a time.

        A task may call `map` itself. The first exception in any thread stops them all.
        """
        n_threads = min(self.size, len(tasks), at_most or self.size)
        if n_threads <= 1:
            return [function(task) for task in tasks]
        results: list[Any] = [None] * len(tasks)
        numbers = iter(range(len(tasks)))

        def work() -> None:
            try:
                with _employer.set(self):
                    for number in numbers:
                        self.checkpoint()
                        results[number] = function(tasks[number])
            except BaseException as failure:
                self._fail(failure)

        self._helpers = self._helpers or ThreadPoolExecutor(self.size - 1, "sklearn_osh")
        shares = [self._helpers.submit(copy_context().run, work) for _ in range(n_threads - 1)]
        work()
        try:
            for share in shares:
                while not (share.cancel() or share.done()):
                    wait([share], WAIT_SECONDS)
        except BaseException as failure:
            self._fail(failure)
        if self._failure is not None:
            raise self._failure
        return results

    def checkpoint(self) -> None:
        """Raise if another thread has failed. Long tasks call this, which also lets Ctrl-C in."""
        if self._failure is not None:
            raise _Abandoned
        if self._outer is not None:
            self._outer.checkpoint()

    def disband(self) -> None:
        """Stop the helpers and wait for them."""
        if self._helpers is not None:
            self._fail(_Abandoned())
            self._helpers.shutdown()

    def _fail(self, failure: BaseException) -> None:
        self._failure = self._failure or failure


@contextmanager
def thread_team(n_jobs: int | None = None) -> Iterator[Team]:
    """Yield a team of `n_jobs` threads, with BLAS held at one thread.

    `None` is as many as BLAS is allowed: all cores in a script, and a share of them inside a
    joblib worker. Negative numbers count back from all cores, as in joblib.
    """
    allowed = _blas_limit.acquire()
    team = Team(allowed)
    try:
        if n_jobs is not None:
            team.size = n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1)
        yield team
    finally:
        try:
            team.disband()
        finally:
            _blas_limit.release()


def slices(length: int, step: int) -> list[slice]:
    """Cut `range(length)` into tasks of `step` items."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
