import numpy as np
from numpy.typing import NDArray

from .layout import Layout

class Ledger:
    layout: Layout
    coef: NDArray[np.float64]
    ceilings: NDArray[np.float64]
    certificates: NDArray[np.void]
    def __init__(
        self, layout: Layout, ceilings: NDArray[np.float64], coef: NDArray[np.float64]
    ) -> None: ...
