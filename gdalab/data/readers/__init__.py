"""Reading a user's input, whatever its format. docs/own-data.md describes the formats."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from torch_geometric.data import Data

from gdalab.data.download import sha256
from gdalab.data.readers.matrices import read_mat, read_npz, read_pygda
from gdalab.data.readers.objects import read_objects
from gdalab.data.readers.options import ReadOptions
from gdalab.data.records import Records, check_size
from gdalab.data.tu import read_tu
from gdalab.errors import GdalabError

Input: TypeAlias = str | PathLike | Data | Iterable[Data]

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")


def read(given: Input, role: str, options: ReadOptions) -> tuple[Records, dict[str, str]]:
    """The records, and a checksum for each file. `role` names the input in messages and checksums."""
    if isinstance(given, str | PathLike):
        files, reader = _recognise(Path(given).expanduser(), options)
        for file in files:
            check_size(file, file.stat().st_size)
        records, checksums = reader(), {f"{role}/{file.name}": sha256(file) for file in files}
    else:
        records, checksum = read_objects(given, f"the {role}")
        checksums = {role: checksum}
    return records if options.weighted else replace(records, weight=None), checksums


def _recognise(path: Path, options: ReadOptions) -> tuple[list[Path], Callable[[], Records]]:
    if not path.exists():
        raise GdalabError(f"{path} does not exist")
    suffix = path.suffix.lower()
    if path.is_dir():
        return _recognise_folder(path, options)
    if suffix in TABLE_SUFFIXES:
        if path.stem.lower() in ("nodes", "edges", "graphs"):
            raise GdalabError(f"{path} is one table of a folder: give the folder, {path.parent}")
        from gdalab.data.readers.smiles import read_smiles  # Only tables need DuckDB.

        return [path], partial(read_smiles, path, options)
    readers = {".mat": read_mat, ".npz": read_npz, ".zip": _read_tu}
    if suffix not in readers:
        raise GdalabError(
            f"cannot read {path}: give a folder, or a file ending in {', '.join([*TABLE_SUFFIXES, *readers])}"
        )
    return [path], partial(readers[suffix], path)


def _recognise_folder(folder: Path, options: ReadOptions) -> tuple[list[Path], Callable[[], Records]]:
    tables: dict[str, Path] = {}
    for file in sorted(folder.iterdir()):
        name = file.stem.lower()
        is_table = name in ("nodes", "edges", "graphs") and file.suffix.lower() in TABLE_SUFFIXES
        if is_table and tables.setdefault(name, file) != file:
            raise GdalabError(f"{folder} has both {tables[name].name} and {file.name}: keep one")
    if tables:
        if missing := {"nodes", "edges"} - tables.keys():
            raise GdalabError(f"{folder} has no {min(missing)}.csv")
        from gdalab.data.readers.folder import read_folder

        return list(tables.values()), partial(read_folder, tables, options)

    for place in (folder, folder / "raw"):
        texts = sorted(place.glob("[!.]*.txt"))
        if any(file.name.endswith("_A.txt") for file in texts):
            return texts, partial(_read_tu, place)
        edge_lists = [file for file in texts if file.name.endswith("_edgelist.txt")]
        if len(edge_lists) == 1:
            return texts, partial(read_pygda, edge_lists[0])
    raise GdalabError(f"{folder} has neither nodes.csv and edges.csv, nor NAME_A.txt, nor one NAME_edgelist.txt")


def _read_tu(path: Path) -> Records:
    return read_tu(path).records(str(path))
