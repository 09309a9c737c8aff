"""One-vs-one: fit every pair of classes, score the pairs, and vote or play a knockout.

Rows are sorted by class, and pairs come in the order (0, 1), (0, 2), ..., (1, 2), ... A positive
score favours a pair's first class. Coefficients are laid out as in LIBSVM: a row has one for each
class but its own, so the pair (a, b) owns `coef[b - 1]` on the rows of a and `coef[a]` on those of
b. `layout` does this bookkeeping.

Fitting: `training` sorts the pairs into `small_pairs` and `large_pairs`, which share a `job` and
drive the compiled `solvers`. `ledger` holds the answers, from zero or a `warm_start`;
`refining` may go over them again, and `solution` passes a verdict on them. `linear` has what only
that kernel needs.
Predicting: `referees` score matches, `rules` say which to play, and `judge` runs them on threads.
"""
