from .cache import RowCache
from .crew import Chore, Crew

class Expansion(Chore):
    n_values: float
    def __init__(self, crew: Crew, cache: RowCache) -> None: ...
