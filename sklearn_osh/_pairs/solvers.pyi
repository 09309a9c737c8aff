from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._dual.decomposition import Decomposition
from .._kernels.matrices import KernelMatrix
from .._nogil import Pulse
from .ledger import Ledger

class SmallPairSolver:
    def __init__(
        self,
        matrix: KernelMatrix,
        ledger: Ledger,
        settings: dict[str, Any],
        squares: NDArray[np.float64],
        offsets: NDArray[np.int64],
        pulse: Pulse,
    ) -> None: ...
    def solve(
        self, group: NDArray[np.int32], later_group: NDArray[np.int32]
    ) -> tuple[int, int] | None: ...

def solve_large_pair(
    decomposition: Decomposition, ledger: Ledger, a: int, b: int, settings: dict[str, Any]
) -> int: ...
