"""Turning records into a model's input, in a way that a run stores and repeats on new data."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import scipy.sparse
import torch

from gdalab.data.graph import UNLABELLED, Graph
from gdalab.data.records import MAX_CATEGORIES, Coded, Matrix, Records, vocabulary_of
from gdalab.data.structure import degrees, structural_features
from gdalab.errors import GdalabError
from gdalab.ops.sparse import offsets

# A column with fewer non-zeros than this share is not centred, so that it stays sparse.
CENTRED_FROM = 1 / 3


@dataclass
class Preprocessing:
    """The features are the one-hot categories, then `width` numbers as (value - shift) / scale.

    names: the numeric columns, or None if they go by position. mean: stands in for a missing number.
    derived: where the numbers come from if the input has no features. An empty `scale` leaves them as they are.
    """

    width: int
    names: list[str] | None = None
    vocabularies: dict[str, list[str]] = field(default_factory=dict)
    derived: Literal["structure", "one_hot_degree"] | None = None
    mean: list[float] = field(default_factory=list)
    shift: list[float] = field(default_factory=list)
    scale: list[float] = field(default_factory=list)
    mean_weight: float | None = None
    directed: bool = False

    @classmethod
    def fit(cls, *domains: Records, directed: bool = False) -> Preprocessing:
        """Vocabularies and scales over all the domains together. No label is used."""
        first = domains[0]
        for other in domains[1:]:
            _check_alike(first, other)
            _check_alike(other, first)
        vocabularies = {}
        for name in dict.fromkeys(name for domain in domains for name in domain.categorical):
            vocabularies[name] = vocabulary_of(*(_categories(domain, name) for domain in domains))
            if len(vocabularies[name]) > MAX_CATEGORIES:
                raise GdalabError(
                    f"{first.origin}, column {name}: more than {MAX_CATEGORIES:,} categories; list it in data.ignore"
                )
        names = None if first.names is None else [name for name in first.names if name not in vocabularies]
        width = first.numeric.shape[1] if names is None else len(names)
        plain = cls(width, names, vocabularies, None if width or vocabularies else "structure", directed=directed)
        numbers = scipy.sparse.vstack([scipy.sparse.csr_array(plain._numbers(domain)) for domain in domains])
        mean, shift, scale = (statistic.tolist() for statistic in _column_statistics(numbers.tocsr()))
        weights = np.concatenate([np.empty(0), *(d.weight for d in domains if d.weight is not None)])
        mean_weight = float(weights.mean()) or 1.0 if len(weights) else None
        return replace(plain, width=len(mean), mean=mean, shift=shift, scale=scale, mean_weight=mean_weight)

    @property
    def num_features(self) -> int:
        return self.width + sum(map(len, self.vocabularies.values()))

    def apply(self, records: Records, y: torch.Tensor | None = None) -> Graph:
        one_hots = [_one_hot(records, name, words) for name, words in self.vocabularies.items()]
        x = scipy.sparse.hstack([*one_hots, self._scaled(records)], format="csr", dtype=np.float32)
        weight = None
        if self.mean_weight is not None:
            if records.weight is None:
                raise GdalabError(f"{records.origin} has no edge weights, but the run was trained with them")
            weight = torch.from_numpy(records.weight / self.mean_weight).float()
        ptr = None if records.sizes is None else offsets(torch.from_numpy(records.sizes))
        edges = torch.from_numpy(records.edges).long()
        return Graph.from_edges(x, edges, y, ptr=ptr, weight=weight, directed=self.directed and records.has_direction)

    def check_categories(self, records: Records) -> None:
        """Refuse new data with a column in which the model knows no value: it must be coded differently."""
        for name, words in self.vocabularies.items():
            column = _categories(records, name)
            if column.values and (column.recode(words) == UNLABELLED).all():
                raise GdalabError(
                    f"{records.origin}, column {name}: the run knows none of its values, such as {column.values[0]!r}"
                )

    def _numbers(self, records: Records) -> Matrix:
        """The [N, width] raw numbers, in the stored order."""
        if self.derived == "structure":
            return structural_features(records)
        if self.derived == "one_hot_degree" and not records.numeric.shape[1]:
            return scipy.sparse.eye_array(self.width, format="csr")[degrees(records)[0].clip(max=self.width - 1)]
        if self.names is None:
            if (found := records.numeric.shape[1]) != self.width:
                raise GdalabError(f"{records.origin} has {found} numeric features, not {self.width}")
            return records.numeric
        position = {name: index for index, name in enumerate(records.names or [])}
        for name in self.names:
            if name not in position:
                raise GdalabError(f"{records.origin} has no numeric column {name}")
        return records.numeric[:, [position[name] for name in self.names]]

    def _scaled(self, records: Records) -> scipy.sparse.csr_array:
        x = scipy.sparse.csr_array(self._numbers(records), dtype=np.float64, copy=True)
        missing = np.isnan(x.data)
        x.data[missing] = np.array(self.mean)[x.indices[missing]] if self.mean else 0
        if not self.scale:
            return x
        x.data /= np.array(self.scale)[x.indices]
        every_row = scipy.sparse.csr_array(np.ones((x.shape[0], 1)))
        return x - every_row @ scipy.sparse.csr_array([np.divide(self.shift, self.scale)])


def _check_alike(first: Records, second: Records) -> None:
    if first.level != second.level:
        raise GdalabError(f"{first.origin} is {first.level}-level data, but {second.origin} is {second.level}-level")
    if first.weight is not None and second.weight is None:
        raise GdalabError(
            f"{second.origin} has no weights, but {first.origin} has: add them, or set data.weighted=false"
        )
    present = {*(second.names or []), *second.categorical}
    for name in [*(first.names or []), *first.categorical]:
        if name not in present:
            raise GdalabError(
                f"{second.origin} has no column {name}, but {first.origin} has: add it, or list it in data.ignore"
            )


def _categories(records: Records, name: str) -> Coded:
    if name in records.categorical:
        return records.categorical[name]
    if records.names is None or name not in records.names:
        raise GdalabError(f"{records.origin} has no column {name}")
    if not np.isnan(records.numeric[:, records.names.index(name)]).all():
        raise GdalabError(
            f"{records.origin}, column {name}: numbers here, but text in the other domain; list it in data.categorical"
        )
    return Coded([], np.full(records.num_nodes, UNLABELLED))


def _one_hot(records: Records, name: str, words: list[str]) -> scipy.sparse.csr_array:
    """[N, len(words)]. A missing or new category is a row of zeros."""
    codes = _categories(records, name).recode(words)
    known = codes != UNLABELLED
    ptr = np.concatenate([[0], known.cumsum()])
    return scipy.sparse.csr_array((np.ones(ptr[-1], np.float32), codes[known], ptr), (len(codes), len(words)))


def _column_statistics(x: scipy.sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, shift and scale, leaving out NaN.

    A column is standardised or, if it is mostly zeros, divided by the root mean square of the rest.
    """
    known = ~np.isnan(x.data)
    columns, values = x.indices[known], x.data[known].astype(np.float64)

    def total(terms: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(columns, terms, x.shape[1])

    peak = np.full(x.shape[1], np.finfo(float).tiny)
    np.maximum.at(peak, columns, np.abs(values))
    values /= peak[columns]  # Squares of 1e200 would overflow.
    count = np.maximum(x.shape[0] - np.bincount(x.indices[~known], minlength=x.shape[1]), 1)
    nonzero, mean = total(), total(values) / count
    spread = np.sqrt((total((values - mean[columns]) ** 2) + (count - nonzero) * mean**2) / count)
    centred = nonzero >= CENTRED_FROM * count
    scale = np.where(centred, spread, np.sqrt(total(values**2) / np.maximum(nonzero, 1)))
    scale = np.where(scale > 0, scale * peak, np.where(nonzero > 0, peak, 1))
    return mean * peak, np.where(centred, mean * peak, 0), scale
