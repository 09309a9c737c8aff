"""Dense and sparse rows in one form, and the rewritings that make their kernel values cheaper."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._lazy import lazy
from .rows import dense_rows, nonzeros, row_moments

# Rows sampled to place the origin; any point well inside the data will do.
ORIGIN_SAMPLE = 31
# Moving the origin copies the data, so it must shrink squared norms by at least this factor.
WORTHWHILE_SHIFT = 8
# If this share of its columns move, a sparse row takes more memory than a dense one.
DENSE_ORIGIN = 2 / 3
# Below this share of nonzero values, skipping zeros beats BLAS.
SPARSE_DENSITY = 0.25
# A table over this many columns takes longer to touch than a small prediction to make.
MANY_COLUMNS = 1 << 17


@dataclass(frozen=True)
class StoredProducts:
    """The inner product of rows i and j is `table[places[i], places[j]]`."""

    table: NDArray[np.float64]
    places: NDArray[np.int32]


@dataclass(frozen=True)
class Points:
    """Row i has the values `values[starts[i]:][:lengths[i]]`, so reordering rows copies none.

    Sparse rows find their sorted columns at the same place in `columns`; dense rows share them.
    Moving the origin rounds the values, so moved rows remember their `unshifted` selves.
    """

    values: NDArray[Any]
    columns: NDArray[np.int32]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int32]
    n_features: int
    dense: bool
    stored: StoredProducts | None = None
    unshifted: Points | None = None

    @classmethod
    def of(cls, X: Any) -> Points:
        """View a float64 array, or a CSR matrix with sorted indices and no duplicates."""
        n_rows, n_features = X.shape
        if sparse.issparse(X):
            return cls._compressed(X.data, X.indices, X.indptr, n_features)
        columns = np.arange(n_features, dtype=np.int32)
        starts = np.arange(n_rows, dtype=np.int64) * n_features
        lengths = np.full(n_rows, n_features, dtype=np.int32)
        return cls(X.ravel(), columns, starts, lengths, n_features, dense=True)

    @classmethod
    def _compressed(cls, values: Any, columns: Any, bounds: Any, n_features: int) -> Points:
        values = np.ascontiguousarray(values)
        columns = np.ascontiguousarray(columns, dtype=np.int32)
        starts, lengths = bounds[:-1].astype(np.int64), np.diff(bounds).astype(np.int32)
        return cls(values, columns, starts, lengths, n_features, dense=False)

    def __len__(self) -> int:
        return len(self.starts)

    @lazy
    def moments(self) -> NDArray[np.float64]:
        """For each row: its mean, its sum of squares about that mean, and its count of nonzeros."""
        return row_moments(self)

    @lazy
    def squared_norms(self) -> NDArray[np.float64]:
        with np.errstate(over="ignore"):
            return self.moments[:, 1] + self.n_features * self.moments[:, 0] ** 2

    @property
    def mean_length(self) -> float:
        return float(self.lengths.sum() / max(len(self), 1))

    @lazy
    def mostly_zero(self) -> bool:
        return bool(self.moments[:, 2].sum() < SPARSE_DENSITY * len(self) * self.n_features)

    def variance(self, weights: NDArray[np.float64]) -> float:
        """Return the variance of all values, with each row counted by its weight."""
        shares, means = weights / weights.sum(), self.moments[:, 0]
        with np.errstate(over="ignore", invalid="ignore"):
            offsets = means - means[0]
            # Not BLAS's dot product, whose last digit depends on its threads.
            offsets -= (shares * offsets).sum()
            return float((shares * (self.moments[:, 1] / self.n_features + offsets**2)).sum())

    def hashes(self) -> NDArray[np.int64]:
        """Return a number for each row, which only its copies share."""
        spans = map(slice, self.starts, self.starts + self.lengths, strict=True)
        parts = [self.values] if self.dense else [self.values, self.columns]
        return np.array([hash(b"".join(part[span].tobytes() for part in parts)) for span in spans])

    def take(self, rows: NDArray[np.integer] | slice) -> Points:
        stored = self.stored and StoredProducts(self.stored.table, self.stored.places[rows])
        unshifted = self.unshifted and self.unshifted.take(rows)
        starts, lengths = self.starts[rows], self.lengths[rows]
        taken = replace(self, starts=starts, lengths=lengths, stored=stored, unshifted=unshifted)
        if "moments" in vars(self):
            vars(taken)["moments"] = self.moments[rows]
        return taken

    def single(self) -> Points:
        """Round the values to float32."""
        with np.errstate(over="ignore"):
            return replace(self, values=self.values.astype(np.float32))

    def compressed(self) -> Points:
        """Leave out the zeros."""
        return self._compressed(*nonzeros(self, self.moments[:, 2]), self.n_features)

    def vocabulary(self) -> NDArray[np.int32] | None:
        """Return the columns in use and an end mark, if they are few among many, as hashed ones."""
        if self.n_features < max(MANY_COLUMNS, 2 * len(self.columns)):
            return None
        return np.union1d(self.columns, [self.n_features]).astype(np.int32)

    def renumbered(self, vocabulary: NDArray[np.int32]) -> Points:
        """Give the vocabulary's columns odd numbers, and others the even numbers between.

        Products with rows that keep to the vocabulary are unchanged, and so are distances to them.
        """
        points = self.compressed() if self.dense else self
        places = vocabulary.searchsorted(points.columns)
        columns = (2 * places + (vocabulary[places] == points.columns)).astype(np.int32)
        return replace(points, columns=columns, n_features=2 * len(vocabulary))

    def matrix(self) -> Any:
        """Return a copy of the rows as an array or a CSR matrix."""
        if self.dense:
            return self.values.reshape(-1, self.n_features)[self.starts // self.n_features]
        shape = (len(self), self.n_features)
        return sparse.csr_array(nonzeros(self, self.moments[:, 2]), shape=shape)

    def origin(self) -> NDArray[np.float64] | None:
        """Return a point amid the rows, if they lie so far from zero that products would cancel.

        It is each column's median, which leaves a sparse column sparse.
        """
        rows = np.arange(0, len(self), len(self) // ORIGIN_SAMPLE + 1)
        sample = self.take(rows).matrix()
        used: Any = slice(None)
        if not self.dense:
            used, places, counts = np.unique(sample.indices, False, True, True)
            sample = sparse.csr_array((sample.data, places, sample.indptr), (len(rows), len(used)))
            common = 2 * counts >= len(rows)
            used, sample = used[common], sample[:, common].toarray()
        with np.errstate(over="ignore", invalid="ignore"):
            steps = sample[1:] - sample[:-1]  # twice the variance about any centre
            # Not BLAS, whose threads would wake, and then spin beside ours.
            if np.square(sample).sum() <= WORTHWHILE_SHIFT * np.square(steps).sum() / 2:
                return None
        origin = np.zeros(self.n_features)
        origin[used] = np.sort(sample, axis=0)[len(sample) // 2]
        return origin

    def shifted(self, origin: NDArray[np.float64] | None) -> Points:
        """Move the origin."""
        if origin is None:
            return self
        if self.dense or np.count_nonzero(origin) > DENSE_ORIGIN * self.n_features:
            matrix = dense_rows(self)
            matrix -= origin
        else:
            ones = sparse.csr_array(np.ones((len(self), 1)))
            matrix = (self.matrix() - ones @ sparse.csr_array(origin[None])).sorted_indices()
        return replace(Points.of(matrix), unshifted=self.unshifted or self)
