from collections.abc import Callable

from .._nogil import Pulse
from .._threads import Team
from .tiler import Tiler

class Chore: ...

class Crew:
    def __init__(
        self, tiler: Tiler, new_tiler: Callable[[], Tiler], team: Team, n_threads: int, pulse: Pulse
    ) -> None: ...
