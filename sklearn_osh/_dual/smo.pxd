from libc.stdint cimport int64_t

from .._nogil cimport Buffer
from .problem cimport Dual

cdef int64_t smo(
    Dual dual, const double* kernel, Py_ssize_t stride, double tolerance, int64_t max_steps,
    Buffer scratch,
) except -1 nogil
