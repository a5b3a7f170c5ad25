"""Ridge regression over TF-IDF features, solved in its dual form: one equation for each sample text."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

PENALTY = 0.5


class Ridge:
    def __init__(self, samples: Sequence[tuple[Mapping[str, float], str]]) -> None:
        self._size = len(samples)
        self._labels = list(dict.fromkeys(label for _, label in samples))
        self._columns: dict[str, int] = {}
        columns = np.array([self._columns.setdefault(f, len(self._columns)) for fs, _ in samples for f in fs], np.intp)
        rows = np.repeat(np.arange(self._size), [len(features) for features, _ in samples])
        counts = np.bincount(columns)
        self._idf = np.log((1 + self._size) / (1 + counts)) + 1
        values = np.array([value for features, _ in samples for value in features.values()]) * self._idf[columns]
        values /= np.sqrt(np.bincount(rows, values**2))[rows]

        by_column = np.argsort(columns, kind="stable")
        self._rows, self._values = rows[by_column], values[by_column]
        self._counts, self._starts = counts, np.cumsum(counts) - counts

        gram = np.empty((self._size, self._size))
        bounds = np.searchsorted(rows, np.arange(self._size + 1))
        for row in range(self._size):
            own = slice(bounds[row], bounds[row + 1])
            gram[row] = self._similarities(columns[own], values[own])
            gram[row, row] += PENALTY
        targets = np.array([label for _, label in samples])[:, None] == np.array(self._labels)
        self._weights = np.linalg.solve(gram, targets.astype(float))

    def scores(self, features: Mapping[str, float]) -> dict[str, float]:
        """About 1 for the label of a text like its samples, and about 0 for the others."""
        seen = [feature for feature in features if feature in self._columns]
        if not seen:
            return dict.fromkeys(self._labels, 0.0)
        columns = np.array([self._columns[feature] for feature in seen])
        values = np.array([features[feature] for feature in seen]) * self._idf[columns]
        # Features that no sample has still count toward the length, so a mostly foreign text scores low.
        unseen = sum(value**2 for feature, value in features.items() if feature not in self._columns)
        length = math.sqrt(values @ values + unseen * math.log(1 + self._size) ** 2)
        return dict(
            zip(self._labels, (self._similarities(columns, values / length) @ self._weights).tolist(), strict=True)
        )

    def _similarities(self, columns: NDArray[np.intp], values: NDArray[np.float64]) -> NDArray[np.float64]:
        counts = self._counts[columns]
        places = np.repeat(self._starts[columns] - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        products = self._values[places] * np.repeat(values, counts)
        return np.bincount(self._rows[places], products, self._size).astype(np.float64, copy=False)
