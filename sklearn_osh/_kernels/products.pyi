from .functions import Function, Operand
from .points import Points
from .tiler import Tiler

def tile_shape(sources: Points) -> tuple[bool, int, int]: ...

class ProductTiler(Tiler):
    def __init__(self, function: Function, sources: Operand, targets: Operand) -> None: ...

class StoredProductTiler(ProductTiler):
    def __init__(self, function: Function, operand: Operand) -> None: ...
