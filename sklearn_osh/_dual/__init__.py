"""One two-class problem, and the methods that solve it.

With labels y = +1 or -1 and signed coefficients coef = y * alpha, the dual problem is

    maximise  y . coef - coef . K coef / 2
    subject to  sum(coef) = 0  and  lower <= coef <= upper,

where the bounds are [0, C] for y = +1 and [-C, 0] for y = -1. Its gradient is y - K coef. A point
is optimal when no row that can rise has a larger gradient than a row that can fall; the largest
such excess is the KKT violation, and the intercept lies where the two sides meet.

`problem` states this and certifies an answer. `smo` and `pivoting` work on a matrix in memory, and
`in_core` chooses between them. `decomposition` solves a large problem as a series of working sets.
`interior_point` gives it a start that needs little more, where the kernel is linear.
"""
