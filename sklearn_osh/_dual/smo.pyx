"""Sequential minimal optimisation on a kernel matrix in memory.

Each step raises one coefficient and lowers another by as much, to near the best on that line.
The riser has the largest gradient; its partner gives the largest gain, slope^2 / curvature (Fan,
Chen and Lin, "Working set selection using second order information for training SVM", 2005).
"""

from libc.float cimport DBL_EPSILON, DBL_MIN
from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t

from .._nogil cimport Buffer
from .._simd.dispatch cimport loops
from .._simd.table cimport padded
from .problem cimport Dual, move, room

# Later steps undo part of each one's work, so going past the optimum saves about a sixth of them.
# The first few are exact, as they may be all that a simple problem needs.
cdef double OVERSHOOT = 1.3
cdef int EXACT_STEPS = 8


cdef int64_t smo(
    Dual dual, const double* kernel, Py_ssize_t stride, double tolerance, int64_t max_steps,
    Buffer scratch,
) except -1 nogil:
    """Step until the violation is within `tolerance`, and return how many steps that took.

    Rows of `kernel` are padded with finite values to whole vectors.
    """
    cdef int width = padded(dual.n), row, riser, faller
    cdef double* diagonal = <double*>scratch.reserve(3 * width * sizeof(double))
    cdef double* no_rise = diagonal + width
    cdef double* no_fall = no_rise + width
    cdef double* gradient = dual.gradient
    cdef const double* risen
    cdef double violation, slope, curvature, step
    cdef int64_t steps = 0

    for row in range(width):
        if row < dual.n:
            diagonal[row] = kernel[row * stride + row]
            bar(dual, row, no_rise, no_fall)
        else:
            diagonal[row], no_rise[row], no_fall[row] = 0, INFINITY, INFINITY
    # Steps of zero: the first search finds a reference that makes the second precise.
    riser = loops.step_and_find_riser(width, 0, kernel, kernel, no_rise, 0, gradient)
    riser = loops.step_and_find_riser(width, 0, kernel, kernel, no_rise, gradient[riser], gradient)

    while steps < max_steps and no_rise[riser] == 0:
        risen = kernel + riser * stride
        faller = loops.find_partner(width, riser, risen, diagonal, gradient, no_fall, &violation)
        slope = gradient[riser] - gradient[faller] - no_fall[faller]
        if not (violation > tolerance and slope > 0):
            break
        curvature = diagonal[riser] + diagonal[faller] - 2 * risen[faller]
        curvature = max(curvature, DBL_EPSILON * fabs(diagonal[riser]), DBL_MIN)
        step = slope / curvature * (1 if steps < EXACT_STEPS else OVERSHOOT)
        step = min(step, room(dual, riser, 1), room(dual, faller, -1))
        move(dual, riser, step)
        move(dual, faller, -step)
        bar(dual, riser, no_rise, no_fall)
        bar(dual, faller, no_rise, no_fall)
        riser = loops.step_and_find_riser(
            width, step, risen, kernel + faller * stride, no_rise, gradient[riser], gradient
        )
        steps += 1
    return steps


cdef inline void bar(Dual dual, int row, double* no_rise, double* no_fall) noexcept nogil:
    no_rise[row] = 0 if dual.coef[row] < dual.upper[row] else INFINITY
    no_fall[row] = 0 if dual.coef[row] > dual.lower[row] else INFINITY
