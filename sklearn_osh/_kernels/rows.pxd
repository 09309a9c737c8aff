from .._simd.table cimport Rows

cdef Rows rows_of(points) except *
cdef double row_dot(const Rows* rows, int row, const double* vector) noexcept nogil
cdef void add_row(
    const Rows* rows, int row, double factor, double* vector, double* carries
) noexcept nogil
cdef double squared_distance(
    const Rows* first, int i, const Rows* second, int j, double* lost
) noexcept nogil
cdef double gaussian(
    const Rows* first, int i, const Rows* second, int j, double gamma
) noexcept nogil
cdef double polynomial(
    const Rows* first, int i, const Rows* second, int j, double gamma, double coef0, int degree
) noexcept nogil


cdef inline double lost_in_sum(double a, double b) noexcept nogil:
    """Return exactly what rounding takes from a + b."""
    cdef double total = a + b, added = total - a
    return (a - (total - added)) + (b - added)
