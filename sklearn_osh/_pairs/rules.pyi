import numpy as np
from numpy.typing import NDArray

from .referees import Referee

MATCH: np.dtype[np.void]

class Rule:
    def play(self, samples: NDArray[np.int32]) -> None: ...

class Champion(Rule):
    def __init__(self, referee: Referee, out: NDArray[np.int32]) -> None: ...

class Undefeated(Rule):
    def __init__(self, referee: Referee, out: NDArray[np.int32]) -> None: ...

class Bracket(Rule):
    def __init__(self, referee: Referee, out: NDArray[np.void]) -> None: ...

class AgainstChampion(Rule):
    def __init__(self, referee: Referee, out: NDArray[np.float64]) -> None: ...

class AllPairs(Rule):
    def __init__(self, referee: Referee, out: NDArray[np.float64]) -> None: ...

class Votes(Rule):
    def __init__(self, referee: Referee, out: NDArray[np.float64]) -> None: ...
