from .._kernels.cache import RowCache
from .._kernels.crew import Chore

class WorkingSet(Chore):
    n_values: float
    def __init__(self, cache: RowCache) -> None: ...
