from typing import NamedTuple

from .functions import Function, Operand
from .points import Points
from .tiler import Tiler

class TileShape(NamedTuple):
    blas_lanes: int
    max_lanes: int
    max_height: int

def tile_shape(sources: Points) -> TileShape: ...

class ProductTiler(Tiler):
    def __init__(self, function: Function, sources: Operand, targets: Operand) -> None: ...

class StoredProductTiler(ProductTiler):
    def __init__(self, function: Function, operand: Operand) -> None: ...
