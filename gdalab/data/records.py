"""A domain as read from a user's input, before its features and labels are encoded."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import scipy.sparse

from gdalab.data.graph import UNLABELLED
from gdalab.errors import GdalabError

MAX_FILE_BYTES = 4 * 2**30
MAX_FEATURES = 1_000_000
MAX_CATEGORIES = 10_000

Matrix: TypeAlias = np.ndarray | scipy.sparse.sparray


def match_key(text: str) -> str:
    """Two texts are the same value if they differ only in surrounding spaces or in how accents are encoded."""
    return unicodedata.normalize("NFC", text.strip())


@dataclass
class Coded:
    """A column of text, as its distinct values and an [N] index into them: UNLABELLED where it is empty."""

    values: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, column: np.ndarray) -> Coded:
        values, codes = np.unique(column, return_inverse=True)
        return cls([str(value) for value in values.tolist()], codes)

    def recode(self, vocabulary: Sequence[str]) -> np.ndarray:
        """[N] indices into `vocabulary`, UNLABELLED where absent."""
        index = {match_key(word): number for number, word in enumerate(vocabulary)}
        return np.array([*(index.get(match_key(value), UNLABELLED) for value in self.values), UNLABELLED])[self.codes]


def vocabulary_of(*columns: Coded) -> list[str]:
    """The distinct values, whole numbers first and in numeric order."""
    words = {match_key(value): value for column in reversed(columns) for value in column.values}
    order = sorted(words, key=lambda word: (0, int(word), word) if _is_whole(word) else (1, 0, word))
    return [words[word] for word in order]


def _is_whole(word: str) -> bool:
    return len(word) < 20 and word.removeprefix("-").isdecimal()


@dataclass
class Records:
    """origin: the input's name, for messages. edges: [2, E] node indices. ids, labels: one per item.

    numeric: [N, K], NaN where missing; `names` names its columns, or is None if only their order counts.
    sizes: for a set of graphs, the [G] node counts; each graph's nodes are consecutive.
    has_direction: False for a format whose edges are always undirected.
    """

    origin: str
    ids: Sequence[object]
    edges: np.ndarray
    numeric: Matrix
    names: list[str] | None = None
    categorical: dict[str, Coded] = field(default_factory=dict)
    labels: Coded | None = None
    weight: np.ndarray | None = None
    sizes: np.ndarray | None = None
    has_direction: bool = True

    @property
    def num_nodes(self) -> int:
        return self.numeric.shape[0]

    @property
    def level(self) -> str:
        return "node" if self.sizes is None else "graph"


def refuse(faulty: np.ndarray, where: str, reason: str) -> None:
    """Raise for the first row, counted from 1, where the mask holds."""
    if faulty.any():
        raise GdalabError(f"{where}, row {faulty.argmax() + 1}: {reason}")


def check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise GdalabError(f"{path} holds {size / 2**30:.1f} GiB; the limit is {MAX_FILE_BYTES / 2**30:g} GiB a file")
