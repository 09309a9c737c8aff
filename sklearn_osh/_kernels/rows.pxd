from .._simd.table cimport Rows

cdef Rows rows_of(points) except *
cdef double row_dot(const Rows* rows, int row, const double* vector) noexcept nogil
cdef void add_row(const Rows* rows, int row, double factor, double* vector) noexcept nogil
cdef double squared_distance(const Rows* first, int i, const Rows* second, int j) noexcept nogil
