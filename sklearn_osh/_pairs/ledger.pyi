import numpy as np
from numpy.typing import NDArray

from .layout import Layout

class Ledger:
    layout: Layout
    coef: NDArray[np.float64]
    ceilings: NDArray[np.float64]
    certificates: NDArray[np.void]
    later: Ledger | None
    def __init__(
        self, layout: Layout, ceilings: NDArray[np.float64], later: Ledger | None
    ) -> None: ...
    def hand_on(self, a: int, b: int) -> bool: ...
    def hand_all_on(self) -> None: ...
