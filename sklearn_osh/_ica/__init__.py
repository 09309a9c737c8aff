"""Independent component analysis on arrays: whiten, then rotate.

`decomposition` is the way in. `whitening` finds the principal axes and the rank, from products
that `centred` forms in tiles and, for large tables, with `lanczos`. `fixed_point` turns the white
data until one of the `contrasts` is stationary.

Tiles are cut by the data's shape alone and their sums are added in order, with BLAS at one thread.
So no result depends on the number of threads, not even in its last bit.
"""
