from .._nogil import Pulse

class InCore:
    def __init__(self, pulse: Pulse) -> None: ...
