from .table cimport Loops

cdef Loops loops
