"""Kernel values, made a tile at a time and used while the tile is still in cache.

A kernel matrix (`matrices`) stands between two sets of rows: the *sources*, which carry
coefficients, and the *targets*, at which their weighted sum is wanted. It stores no values. Each
thread asks it for a `Tiler`, loads a few targets as the tile's lanes, and streams sources past;
very few sources take the lanes themselves. A `Crew` is the tilers of all threads on one job.

A matrix may also offer a *rough* tiler, which is faster and comes with a bound on its error. With
`sizes` s and `errors` e, a kernel value is at most s[i] * s[j] in size, and its share of a weighted
sum is off by at most (e[i] * s[j] + s[i] * e[j]) times its weight. For a rough rbf, that bound
also shrinks with the value: `has_relative_errors`.
"""
