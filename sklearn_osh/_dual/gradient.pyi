from .._kernels.expansion import Expansion

class Gradient:
    def __init__(self, expansion: Expansion) -> None: ...
