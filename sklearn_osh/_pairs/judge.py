"""Predicting with a fitted model: samples in chunks on threads, rough scores first if they do."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._indexing import count_rows, take_rows
from .._kernels.kernels import CallableKernel, FormulaKernel, Kernel, is_linear
from .._kernels.points import Points
from .._lazy import lazy
from .._nogil import Pulse
from .._threads import Team, slices, thread_team
from . import rules
from .layout import Layout
from .linear import origin_terms
from .referees import KernelReferee, LinearReferee, Referee

# A chunk of samples is copied a few times over, so its size is bounded; and it must take enough
# cycles to repay its set-up and the waking of a thread.
CHUNK_BYTES = 2**23
CHUNK_CYCLES = 1e6
CHUNK_STEP = 64
# Below this, BLAS starts no threads, and holding it to one would take a fifth of the time.
TINY_CYCLES = 1e4
# Rough scores repay their set-up past this many cycles. So many samples cost no more than one.
ROUGH_CYCLES, FEWEST_LANES = 5e5, 16
# Rough scores would settle few matches if they could be off by more.
MAX_DOUBT = 0.5
# What float32's underflow can cost a score, for each support vector and unit of a sample's size.
UNDERFLOW = 1e-25

type Referees = Callable[[bool], Referee]


@dataclass(frozen=True)
class Judge:
    """Scores samples with a `kernel` bound to the support vectors, or with linear `normals`."""

    kernel: Kernel
    layout: Layout
    coef: NDArray[np.float64]
    intercepts: NDArray[np.float64]
    normals: NDArray[np.float64] | None

    def pair_scores(self, X: Any, n_jobs: int | None) -> NDArray[np.float64]:
        return self._fill(rules.AllPairs, X, self.layout.n_pairs, np.float64, n_jobs)

    def votes(self, X: Any, n_jobs: int | None) -> NDArray[np.float64]:
        return self._fill(rules.Votes, X, self._n_classes, np.float64, n_jobs)

    def brackets(self, X: Any, n_jobs: int | None) -> NDArray[np.void]:
        return self._fill(rules.Bracket, X, self._n_classes - 1, rules.MATCH, n_jobs)

    def against_champions(self, X: Any, n_jobs: int | None) -> NDArray[np.float64]:
        return self._fill(rules.AgainstChampion, X, self._n_classes, np.float64, n_jobs)

    def elected(self, X: Any, break_ties: bool, n_jobs: int | None) -> NDArray[np.int32]:
        """Return each sample's class with the most wins."""

        def recount(referee: Referee, winners: NDArray[np.int32], samples: Any) -> None:
            votes = np.empty((len(winners), self._n_classes))
            rules.Votes(referee, votes).play(samples)
            votes = votes[samples]
            winners[samples] = (votes if break_ties else np.rint(votes)).argmax(axis=1)

        return self._decide(rules.Undefeated, recount, X, n_jobs)

    def champions(self, X: Any, n_jobs: int | None) -> NDArray[np.int32]:
        """Return each sample's winner of the knockout."""

        def replay(referee: Referee, winners: NDArray[np.int32], samples: Any) -> None:
            rules.Champion(referee, winners).play(samples)

        return self._decide(rules.Champion, replay, X, n_jobs)

    def _fill(self, rule: Any, X: Any, width: int, dtype: Any, n_jobs: int | None) -> Any:
        def play(referees: Referees, out: Any) -> None:
            rule(referees(False), out).play(np.arange(len(out), dtype=np.int32))

        return self._in_chunks(play, X, np.empty((count_rows(X), width), dtype), n_jobs)

    def _decide(
        self, rule: Any, settle: Callable[[Referee, Any, Any], None], X: Any, n_jobs: int | None
    ) -> NDArray[np.int32]:
        """Apply a rule to rough scores, and `settle` by exact ones the samples that it leaves."""

        def play(referees: Referees, winners: NDArray[np.int32]) -> None:
            rule(referees(True), winners).play(np.arange(len(winners), dtype=np.int32))
            if len(undecided := np.flatnonzero(winners < 0)):
                settle(referees(False), winners, undecided.astype(np.int32))

        return self._in_chunks(play, X, np.empty(count_rows(X), dtype=np.int32), n_jobs)

    def _in_chunks(
        self, play: Callable[[Referees, Any], None], X: Any, out: Any, n_jobs: int | None
    ) -> Any:
        cycles, n_values = self._cost(X)
        total = max(len(out), FEWEST_LANES) * cycles
        with self._team(total, n_jobs) as team:
            chunks = slices(len(out), self._chunk_size(len(out), cycles, n_values, team.size))

            def play_chunk(rows: slice) -> None:
                samples = X if len(chunks) == 1 else take_rows(X, rows)
                play(self._referees(samples, total > ROUGH_CYCLES, team), out[rows])

            team.map(play_chunk, chunks)
        return out

    def _team(self, cycles: float, n_jobs: int | None) -> AbstractContextManager[Team]:
        if isinstance(self.kernel, CallableKernel):
            return thread_team(1)
        return nullcontext(Team(1)) if cycles < TINY_CYCLES else thread_team(n_jobs)

    def _cost(self, X: Any) -> tuple[float, float]:
        """Estimate a sample's cycles, for its products and some twenty a match, and its values."""
        n_values = 0.0
        if isinstance(self.kernel, FormulaKernel):
            n_values = X.nnz / X.shape[0] if sparse.issparse(X) else X.shape[1]
        if self.normals is not None:
            cycles = self._n_classes * (n_values / 4 + 20)
        else:
            cycles = self.coef.shape[1] * (n_values / 20 + 1) + 20 * self._n_classes
            if isinstance(self.kernel, FormulaKernel) and self.kernel.origin is not None:
                n_values += np.count_nonzero(self.kernel.origin)
        return cycles, n_values

    def _chunk_size(self, n_samples: int, cycles: float, n_values: float, n_threads: int) -> int:
        n_chunks = max(min(n_threads, int(n_samples * cycles / CHUNK_CYCLES)), 1)
        n_chunks *= int(8 * n_samples * (n_values + self._n_classes) / CHUNK_BYTES / n_chunks) + 1
        return -(-n_samples // (n_chunks * CHUNK_STEP)) * CHUNK_STEP

    def _referees(self, X: Any, is_long: bool, team: Team) -> Referees:
        """Return a function that makes a referee for these samples, a rough one if it may."""
        source: Any = self.kernel.facing(X) if self.normals is None else Points.of(X)

        def make(may_be_rough: bool) -> Referee:
            referee: Referee
            if self.normals is not None:
                referee = LinearReferee(source, self.normals, self.intercepts, self._n_classes)
            else:
                masses = self._masses if may_be_rough and is_long else None
                tiler = source.exact() if masses is None else source.rough()
                intercepts = self._centred_intercepts
                referee = KernelReferee(tiler, self.coef, self.layout.starts, intercepts, masses)
            referee.pulse = Pulse(team.checkpoint)
            return referee

        return make

    @property
    def _n_classes(self) -> int:
        return len(self.layout.counts)

    @lazy
    def _centred_intercepts(self) -> NDArray[np.float64]:
        if not is_linear(self.kernel):
            return self.intercepts
        return self.intercepts + origin_terms(self.kernel, self.layout, self.coef)

    @lazy
    def _masses(self) -> NDArray[np.float64] | None:
        """What bounds the error of each pair's rough score; None if those are of no use."""
        if not (isinstance(self.kernel, FormulaKernel) and self.kernel.operand.suits_single):
            return None
        single = self.kernel.operand.single
        masses = [self.layout.sums(self.coef, v, True) for v in (single.sizes, single.errors)]
        masses[1] += UNDERFLOW * self.coef.shape[1]
        return np.array(masses) if masses[1].mean() * single.sizes.mean() < MAX_DOUBT else None
