"""Deciding which columns of a table hold numbers, and reading them."""

from collections.abc import Sequence

import numpy as np

from gdalab.data.readers.options import ReadOptions
from gdalab.data.readers.table import Table, normalise
from gdalab.data.records import Coded

MISSING = "('', 'na', 'n/a', '#n/a', 'nan', 'null', 'none', '?', '-')"
# 1,234 has a decimal comma or a thousands separator.
AMBIGUOUS = r"[-+]?[1-9]\d{0,2},\d{3}"
# Currency, per cent, grouped digits, dates: as categories they would lose their meaning without a word.
NUMBER_LIKE = r"[\p{Sc}\p{Z}\p{Pd}\p{Sm}(]*\d[\d\p{Sc}\p{Z}\p{Pd}.,:/%)'\x{2019}]*"


def read_features(
    table: Table, headers: Sequence[str], options: ReadOptions
) -> tuple[np.ndarray, list[str], dict[str, Coded]]:
    """The [N, K] numeric columns, their names, and the categorical columns."""
    declared = set(map(normalise, options.categorical))
    numbers = read_numbers(table, [header for header in headers if header not in declared], options)
    categorical = {header: table.coded(header) for header in headers if header not in numbers}
    (rows,) = table.select("0")
    return np.column_stack([np.empty((len(rows), 0)), *numbers.values()]), list(numbers), categorical


def read_numbers(table: Table, headers: Sequence[str], options: ReadOptions) -> dict[str, np.ndarray]:
    """The columns that hold numbers, with NaN where one is missing. Columns of text are left out."""
    if not headers:
        return {}
    columns = dict(zip(headers, table.select(*(_parse(table[header], ".") for header in headers)), strict=True))
    commas = {}
    for header, column in list(columns.items()):
        if np.ma.is_masked(column):
            (column,) = table.select(_parse(table[header], ","))
            if np.ma.is_masked(column):
                _check_is_text(table, header, column)
                del columns[header]
            else:
                columns[header] = commas[header] = column
    if commas or options.decimal == "comma":
        _check_decimal_mark(table, list(columns), list(commas), options.decimal)
    for header, column in columns.items():
        if np.isinf(column).any():
            table.refuse(header, f"isinf({_parse(table[header], ',')})", "is not finite")
    return {header: np.asarray(column) for header, column in columns.items()}


def _parse(cell: str, mark: str) -> str:
    """SQL for the cell's number: NaN if it is missing, NULL if it is text."""
    text = cell if mark == "." else f"replace({cell}, ',', '.')"
    missing = f"if(lower(trim(coalesce({cell}, ''))) IN {MISSING}, 'nan'::DOUBLE, NULL)"
    return f"coalesce(try_cast({text} AS DOUBLE), {missing})"


def _check_is_text(table: Table, header: str, column: np.ndarray) -> None:
    """A column in which half the cells look like numbers is a numeric one with a fault."""
    (number_like,) = table.select(f"coalesce(regexp_full_match({table[header]}, $${NUMBER_LIKE}$$), false)")
    text = np.ma.getmaskarray(column)
    numeric = (number_like & text) | ~np.isnan(np.ma.filled(column, np.nan))
    if numeric.sum() >= (text & ~numeric).sum():
        advice = "is not a plain number: mend it, or list the column in data.categorical or data.ignore"
        table.refuse(header, f"{_parse(table[header], ',')} IS NULL", advice)


def _check_decimal_mark(table: Table, headers: list[str], commas: list[str], decimal: str | None) -> None:
    """Commas are decimal marks only if no number in the file has a point, and one cannot be a thousand."""
    if decimal == "point":
        table.refuse(commas[0], f"contains({table[commas[0]]}, ',')", "has a comma, but data.decimal is point")
    for header in headers:
        table.refuse(header, f"contains({table[header]}, '.')", "has a point, but this file has decimal commas")
    plain = (f"contains({table[h]}, ',') AND NOT regexp_full_match(trim({table[h]}), '{AMBIGUOUS}')" for h in commas)
    if decimal is None and not any(table.first(condition, "1") for condition in plain):
        advice = "is ambiguous: set data.decimal=comma, or remove the thousands separators"
        table.refuse(commas[0], f"contains({table[commas[0]]}, ',')", advice)
