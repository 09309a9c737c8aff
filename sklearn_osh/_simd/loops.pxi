# The body of each instruction set's module: the loops, and their table.

cimport scipy.linalg.cython_blas as blas
from cpython.pycapsule cimport PyCapsule_New
from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport INFINITY, M_LN2, M_LOG2E, fabs
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from .table cimport (
    HASH_LANES, LANE_STEP, LINEAR, MAX_LANES, MAX_SEARCH, POLY, RBF, SIGMOID, STREAMS,
    Formula, Loops, Rows, Survey, TileLoops, add_carrying, bits_of, columns_of,
)

cdef extern from "cpu.h":
    enum:
        VECTOR_BYTES
        HOLDS_GANGS
    void PREFETCH(const void* address) nogil

ctypedef fused real:
    float
    double

ctypedef fused weight:
    float
    double

include "products.pxi"
include "functions.pxi"
include "searches.pxi"
include "hashing.pxi"


cdef TileLoops tile_loops(real precision) noexcept:
    # The table hides the precision behind void pointers, so that its callers are written once.
    cdef TileLoops table
    table.itemsize = sizeof(precision)
    (<void**>&table.scatter)[0] = <void*>scatter[real]
    (<void**>&table.multiply_panel)[0] = <void*>multiply_panel[real]
    (<void**>&table.multiply_dense)[0] = <void*>multiply_dense[real]
    (<void**>&table.apply)[0] = <void*>apply[real]
    (<void**>&table.accumulate)[0] = <void*>accumulate[real]
    (<void**>&table.transpose)[0] = <void*>transpose[real]
    (<void**>&table.widen)[0] = <void*>widen[real]
    (<void**>&table.absorb)[0] = <void*>absorb[real]
    return table


cdef Loops loops
loops.single = tile_loops(<float>0)
loops.double_ = tile_loops(<double>0)
loops.gang_features = GANG_FEATURES
loops.dot = dot
loops.dot_rows = dot_rows
loops.add_scaled = add_scaled
loops.add_scaled_carrying = add_scaled_carrying
loops.moments = moments
loops.step_and_find_riser = step_and_find_riser
loops.find_partner = find_partner
loops.survey = survey
loops.list_movers = list_movers

table = PyCapsule_New(&loops, NULL, NULL)
