from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .._nogil import Pulse
from .matrices import Side

class Tiler:
    pulse: Pulse
    max_lanes: int
    max_height: int
    cost: float
    is_mutual: bool
    def values(
        self, sources: NDArray[np.int32], targets: NDArray[np.int32]
    ) -> NDArray[np.float64]: ...

class TableTiler(Tiler):
    def __init__(self, table: NDArray[np.float64], sources: Side, targets: Side) -> None: ...

class CallableTiler(Tiler):
    def __init__(
        self,
        evaluate: Callable[[NDArray[np.int32], NDArray[np.int32]], NDArray[np.float64]],
        sources: Side,
        targets: Side,
    ) -> None: ...
