"""Which matches a sample plays, and what is made of their scores. A draw goes to the first class.

Each rule fills one row of `out` for each of the samples that it is given.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, fabs

from .ledger cimport pair_number
from .referees cimport HEAT, Referee

cdef struct Match:
    int first, second, winner
    double score

MATCH = np.dtype(
    [("first", np.int32), ("second", np.int32), ("winner", np.int32), ("score", np.float64)],
    align=True,
)


cdef class Rule:
    """Plays samples through a referee, a heat at a time."""

    cdef Referee referee
    cdef int n_classes
    cdef int[::1] players

    def __init__(self, Referee referee):
        self.referee, self.n_classes = referee, referee.n_classes
        self.players = np.empty(self.n_classes, dtype=np.int32)

    def play(self, const int[::1] samples):
        cdef int start = 0, count, seat
        with nogil:
            while start < samples.shape[0]:
                count = min(self.referee.batch_size, samples.shape[0] - start)
                self.referee.seat(&samples[start], count)
                seat = 0
                while seat < count:
                    self.play_heat(seat, min(seat + HEAT, count), &samples[start])
                    seat += HEAT
                start += count
        if self.referee.overflowed:
            raise ValueError("The scores overflow float64. X is far larger than the training data.")

    cdef int play_heat(self, int first, int stop, const int* samples) except -1 nogil:
        cdef int seat
        for seat in range(first, stop):
            self.play_sample(seat, samples[seat])
        return 0

    cdef void play_sample(self, int seat, int sample) noexcept nogil:
        pass

    @cython.final
    cdef double advantage(self, int seat, int player, int rival) noexcept nogil:
        if player < rival:
            return self.referee.score(seat, player, rival)
        return -self.referee.score(seat, rival, player)

    @cython.final
    cdef int knockout(self, int seat, Match* bracket) noexcept nogil:
        """Return the champion, or -1 if a match is in doubt. Record the matches if asked."""
        cdef int n = self.n_classes, k, a, b
        cdef double score
        for k in range(n):
            self.players[k] = k
        while n > 1:
            for k in range(n // 2):
                a, b = self.players[2 * k], self.players[2 * k + 1]
                score = self.referee.score(seat, a, b)
                if not self.referee.doubt(seat, a, b) <= fabs(score) < INFINITY:
                    return -1
                self.players[k] = a if score >= 0 else b
                if bracket != NULL:
                    bracket[0] = Match(a, b, self.players[k], -score)
                    bracket += 1
            if n % 2:
                self.players[n // 2] = self.players[n - 1]  # a bye
            n = (n + 1) // 2
        return self.players[0]


@cython.final
cdef class Champion(Rule):
    """The winner of the knockout, or -1 if it is in doubt."""

    cdef int[::1] out

    def __init__(self, referee, out):
        super().__init__(referee)
        self.out = out

    cdef void play_sample(self, int seat, int sample) noexcept nogil:
        self.out[sample] = self.knockout(seat, NULL)


@cython.final
cdef class Undefeated(Rule):
    """The class that surely beats all others, and so wins any vote; or -1 if there is none."""

    cdef int[::1] out

    def __init__(self, referee, out):
        super().__init__(referee)
        self.out = out

    cdef void play_sample(self, int seat, int sample) noexcept nogil:
        cdef int leader = 0, rival
        cdef double doubt
        # Only the last one standing can be undefeated.
        for rival in range(1, self.n_classes):
            leader = leader if self.referee.score(seat, leader, rival) >= 0 else rival
        self.out[sample] = leader
        for rival in range(self.n_classes):
            if rival != leader:
                doubt = self.referee.doubt(seat, min(leader, rival), max(leader, rival))
                if not self.advantage(seat, leader, rival) > doubt:
                    self.out[sample] = -1
                    return


@cython.final
cdef class Bracket(Rule):
    """The matches of the knockout, with scores that are positive for the second class."""

    cdef Match[:, ::1] out

    def __init__(self, referee, out):
        super().__init__(referee)
        self.out = out

    cdef void play_sample(self, int seat, int sample) noexcept nogil:
        self.knockout(seat, &self.out[sample, 0])


@cython.final
cdef class AgainstChampion(Rule):
    """Each class's advantage over the knockout's champion, whose own entry is +inf."""

    cdef double[:, ::1] out

    def __init__(self, referee, out):
        super().__init__(referee)
        self.out = out

    cdef void play_sample(self, int seat, int sample) noexcept nogil:
        cdef int champion = max(self.knockout(seat, NULL), 0), c
        for c in range(self.n_classes):
            self.out[sample, c] = INFINITY if c == champion else self.advantage(seat, c, champion)


@cython.final
cdef class AllPairs(Rule):
    """The score of every pair."""

    cdef double[:, ::1] out

    def __init__(self, referee, out):
        super().__init__(referee)
        self.out = out

    cdef int play_heat(self, int first, int stop, const int* samples) except -1 nogil:
        cdef int a, b, seat
        cdef Py_ssize_t pair
        for a in range(self.n_classes):
            for b in range(a + 1, self.n_classes):
                pair = pair_number(a, b, self.n_classes)
                for seat in range(first, stop):
                    self.out[samples[seat], pair] = self.referee.score(seat, a, b)
            self.referee.pulse.spend(100 * HEAT * self.n_classes)
        return 0


@cython.final
cdef class Votes(Rule):
    """Each class's wins, plus its summed scores squeezed into (-1/3, 1/3) to break ties, as SVC."""

    cdef double[:, ::1] out, wins, totals

    def __init__(self, referee, out):
        super().__init__(referee)
        self.out = out
        self.wins, self.totals = np.zeros((2, self.n_classes, HEAT))

    cdef int play_heat(self, int first, int stop, const int* samples) except -1 nogil:
        cdef int a, b, lane
        cdef double score
        for a in range(self.n_classes):
            for b in range(a + 1, self.n_classes):
                for lane in range(stop - first):
                    score = self.referee.score(first + lane, a, b)
                    self.wins[a, lane] += score >= 0
                    self.wins[b, lane] += score < 0
                    self.totals[a, lane] += score
                    self.totals[b, lane] -= score
            for lane in range(stop - first):
                score = self.totals[a, lane] / (3 * (fabs(self.totals[a, lane]) + 1))
                self.out[samples[first + lane], a] = self.wins[a, lane] + score
                self.wins[a, lane] = self.totals[a, lane] = 0
            self.referee.pulse.spend(100 * HEAT * self.n_classes)
        return 0
