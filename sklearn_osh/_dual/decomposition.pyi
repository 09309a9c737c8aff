from numpy.typing import NDArray

from .._kernels.matrices import KernelMatrix
from .._nogil import Pulse
from .._threads import Team

class Decomposition:
    def __init__(
        self,
        matrix: KernelMatrix,
        n_pairs: int,
        budget: float,
        team: Team,
        n_threads: int,
        pulse: Pulse,
    ) -> None: ...
    @property
    def n_values(self) -> tuple[float, float, float]: ...
    @property
    def gradient(self) -> tuple[NDArray, NDArray]: ...
    def contenders(self) -> NDArray: ...
