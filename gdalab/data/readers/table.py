"""A CSV or Parquet file as a DuckDB table of text, with errors that name the file, row and column."""

import glob
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import duckdb
import numpy as np

from gdalab.data.graph import UNLABELLED
from gdalab.data.readers.options import ReadOptions
from gdalab.data.records import Coded, check_size, match_key
from gdalab.errors import GdalabError

TITLE_ROWS = 20
END = "__end_of_gdalab_table__"
MAX_COLUMNS = 20_000


def connect() -> duckdb.DuckDBPyConnection:
    """An in-memory database that neither downloads extensions nor spills into the user's folder."""
    database = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    database.execute("SET enable_progress_bar = false")
    return database


def normalise(header: str) -> str:
    return match_key(header).casefold()


def clean(cell: str) -> str:
    """SQL for a cell's `match_key`, NULL if it is empty."""
    return f"nullif(nfc_normalize(trim({cell})), '')"


class Table:
    """The file's rows below the header, which is the first row that has all the `required` names.

    `self.name` is the SQL table. `self[header]` is a column's SQL name, which is generated: no text of the
    user's is ever part of a query. `rowid` keeps the file's order.
    """

    def __init__(
        self, database: duckdb.DuckDBPyConnection, name: str, path: Path, required: Sequence[str], options: ReadOptions
    ) -> None:
        self.database, self.name, self.path = database, name, path
        check_size(path, path.stat().st_size)
        try:
            header = self._load_parquet() if path.suffix.lower() == ".parquet" else self._load_csv(required, options)
        except duckdb.Error as error:
            raise GdalabError(f"cannot read {path}: {_reason(error)}") from error
        self.columns: dict[str, str] = {}
        for index, title in enumerate(map(normalise, header)):
            if title in self.columns:
                raise GdalabError(f"{path}: the header has the column {title} twice")
            if title and not title.startswith("__index_level_"):  # Skips the index that pandas writes.
                self.columns[title] = f"c{index}"
        self._require(required, header)

    def __contains__(self, header: str) -> bool:
        return normalise(header) in self.columns

    def __getitem__(self, header: str) -> str:
        return self.columns[normalise(header)]

    def select(self, *expressions: str) -> list[np.ndarray]:
        """One array for each SQL expression, in the file's order; NULL is masked."""
        named = ", ".join(f"{expression} AS e{index}" for index, expression in enumerate(expressions))
        return list(self.database.sql(f"SELECT {named} FROM {self.name}").fetchnumpy().values())

    def first(self, condition: str, *expressions: str) -> tuple[Any, ...] | None:
        """The rowid and these expressions, on the first row that meets the SQL condition."""
        query = f"SELECT rowid, {', '.join(expressions)} FROM {self.name} WHERE {condition} ORDER BY rowid LIMIT 1"
        return next(iter(self.database.sql(query).fetchall()), None)

    def refuse(self, header: str, condition: str, reason: str) -> None:
        """Raise for the first row that meets the SQL condition, quoting its cell before the reason."""
        if found := self.first(condition, self[header]):
            self.fail(found[0], header, f"{(found[1] or '')[:80]!r} {reason}")

    def fail(self, rowid: int, header: str, reason: str) -> NoReturn:
        raise GdalabError(f"{self.path}, row {rowid + 1}, column {header}: {reason}")

    def coded(self, header: str) -> Coded:
        index: dict[str, int] = {}
        (cells,) = self.select(f"if({clean(self[header])} IS NULL, '', {self[header]})")
        codes = [index.setdefault(cell, len(index)) if cell else UNLABELLED for cell in cells]
        return Coded(list(index), np.array(codes, dtype=np.int64))

    def _load_parquet(self) -> list[str]:
        relation = self.database.read_parquet(glob.escape(str(self.path.resolve())), hive_partitioning=False)
        self._create(relation)
        return relation.columns

    def _load_csv(self, required: Sequence[str], options: ReadOptions) -> list[str]:
        with _as_utf8(self.path, options.encoding) as copy:
            relation = self.database.read_csv(
                glob.escape(str(copy)),
                sep=options.delimiter,
                header=False,
                all_varchar=True,
                quotechar='"',
                escapechar='"',
                comment="",
                hive_partitioning=False,
                # Title lines are short rows. With these two, only the padding of a short row is NULL.
                null_padding=True,
                na_values="\x1f",
                parallel=False,
            )
            cells = self._create(relation)
        if self.database.execute(f"DELETE FROM {self.name} WHERE c0 = '{END}'").fetchall() != [(1,)]:
            raise GdalabError(f"{self.path}, near row {len(self.select('0')[0])}: a quote is never closed")
        top = self.database.sql(f"FROM {self.name} LIMIT {TITLE_ROWS}").fetchall()
        rows = [[cell for cell in row if cell is not None] for row in top]
        wanted = set(map(normalise, required))
        header = max(rows, key=lambda row: (len(wanted & set(map(normalise, row))), len(row)), default=[])
        self._require(required, header)
        # The first test spares most rows the second.
        blank = f"(NOT coalesce(ascii(c0), 0) BETWEEN 33 AND 126 AND trim(concat({', '.join(cells)})) = '')"
        self.database.execute(f"DELETE FROM {self.name} WHERE rowid <= {rows.index(header)} OR {blank}")

        for cell, title in zip(cells, header, strict=False):
            if title != title.strip():  # Spaces that pad a header, as in `id, label`, are layout in its column too.
                self.database.execute(f"UPDATE {self.name} SET {cell} = trim({cell})")

        last_named = max(index for index, title in enumerate(header) if title.strip())
        overflow = f"trim(concat('', {', '.join([*cells[last_named + 1 :], 'NULL'])})) != ''"
        if found := self.first(f"{cells[last_named]} IS NULL OR {overflow}", "1"):
            raise GdalabError(f"{self.path}, row {found[0] + 1}: the cells do not match the header's {last_named + 1}")
        return header

    def _create(self, relation: duckdb.DuckDBPyRelation) -> list[str]:
        if len(relation.columns) > MAX_COLUMNS:
            raise GdalabError(f"{self.path} has more than {MAX_COLUMNS:,} columns: use a sparse .npz")
        cells = [f"c{index}" for index in range(len(relation.columns))]
        relation.select(", ".join(f"#{i + 1}::VARCHAR AS {cell}" for i, cell in enumerate(cells))).create(self.name)
        return cells

    def _require(self, required: Sequence[str], header: Sequence[str]) -> None:
        for name in required:
            if normalise(name) not in map(normalise, header):
                found = ", ".join(repr(title[:30]) for title in header[:12]) or "nothing"
                raise GdalabError(
                    f"{self.path} has no column {name} (found {found}): see data.columns and data.delimiter"
                )


@contextmanager
def _as_utf8(path: Path, encoding: str) -> Iterator[Path]:
    """A copy with plain line endings and a last row END, whose absence shows that a quote swallowed the rest."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "table.csv"
        try:
            with path.open(encoding=encoding) as text, copy.open("w", encoding="utf-8", newline="") as out:
                shutil.copyfileobj(text, out)
                out.write(f"\n{END}\n")
        except (UnicodeError, LookupError) as error:
            raise GdalabError(
                f"{path} is not {encoding} text: save it as UTF-8, or set data.encoding, say to cp1252 or utf-16"
            ) from error
        yield copy


def _reason(error: duckdb.Error) -> str:
    text = " ".join(str(error).split())
    return "a quote is misplaced or never closed" if "sniffing" in text else text.partition("Possible")[0][:300]
