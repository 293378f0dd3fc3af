from typing import Literal

from pydantic import BaseModel


class Columns(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """The header of each column with a role. Case and surrounding spaces do not count."""

    id: str = "id"
    label: str = "label"
    source: str = "source"
    target: str = "target"
    weight: str = "weight"
    graph: str = "graph"
    smiles: str = "smiles"


class ReadOptions(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """How to read a user's files. docs/own-data.md explains each option."""

    columns: Columns = Columns()
    categorical: list[str] = []
    ignore: list[str] = []
    directed: bool = False
    weighted: bool = True
    delimiter: str | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str = "utf-8"
