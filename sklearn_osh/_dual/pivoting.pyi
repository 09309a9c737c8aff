from .._nogil import Pulse

class Pivoting:
    def __init__(self, pulse: Pulse) -> None: ...
