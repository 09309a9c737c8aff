from collections.abc import Callable

from .._nogil import Pulse
from .._threads import Team
from .cache import RowCache
from .tiler import Tiler

class Expansion:
    n_values: float
    def __init__(
        self,
        tiler: Tiler,
        new_tiler: Callable[[], Tiler],
        cache: RowCache,
        team: Team,
        n_threads: int,
        pulse: Pulse,
    ) -> None: ...
