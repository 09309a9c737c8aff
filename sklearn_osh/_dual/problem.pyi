from enum import IntEnum

import numpy as np

CERTIFICATE: np.dtype[np.void]

class Method(IntEnum):
    AUTO = 0
    SMO = 1
    PIVOTING = 2

class Status(IntEnum):
    FINISHED = 0
    STALLED = 1
    OUT_OF_STEPS = 2
    INSEPARABLE = 3

class Dual: ...
