from collections.abc import Callable

class Pulse:
    progress: float
    def __init__(self, callback: Callable[[], object]) -> None: ...
