"""A table of molecules. Its other columns are not features: a node is an atom."""

from pathlib import Path

import numpy as np

from gdalab.data.readers.folder import unique_ids
from gdalab.data.readers.options import ReadOptions
from gdalab.data.readers.table import Table, connect
from gdalab.data.records import Coded, Records
from gdalab.errors import GdalabError

MAX_SMILES_LENGTH = 10_000
ATOM_FEATURES = {
    "element": "GetSymbol",
    "degree": "GetDegree",
    "charge": "GetFormalCharge",
    "hydrogens": "GetTotalNumHs",
    "aromatic": "GetIsAromatic",
    "in_ring": "IsInRing",
}


def read_smiles(path: Path, options: ReadOptions) -> Records:
    """Without an id column, a molecule's id is its SMILES."""
    try:
        from rdkit import Chem, rdBase
    except ImportError as error:
        raise GdalabError(f"{path}: a table of SMILES needs RDKit: pip install rdkit") from error

    columns = options.columns
    with connect() as database, rdBase.BlockLogs():
        table = Table(database, "molecules", path, [columns.smiles], options)
        cell = table[columns.smiles]
        table.refuse(
            columns.smiles, f"length({cell}) > {MAX_SMILES_LENGTH}", f"exceeds {MAX_SMILES_LENGTH:,} characters"
        )
        rowids, texts = table.select("rowid", f"coalesce({cell}, '')")
        if not len(texts):
            raise GdalabError(f"{path} has no molecules")
        readers = [getattr(Chem.Atom, method) for method in ATOM_FEATURES.values()]
        features: list[list[object]] = [[] for _ in readers]
        bonds, sizes = [], []
        for rowid, text in zip(rowids, texts, strict=True):
            molecule = Chem.MolFromSmiles(text.strip())
            if molecule is None or not molecule.GetNumAtoms():
                table.fail(rowid, columns.smiles, f"{text[:80]!r} is not a valid molecule")
            first = len(features[0])
            for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
                bonds += [first + bond.GetBeginAtomIdx(), first + bond.GetEndAtomIdx()]
            atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
            for values, read in zip(features, readers, strict=True):
                values.extend(map(read, atoms))
            sizes.append(len(atoms))
        edges = np.array(bonds, dtype=np.int64).reshape(-1, 2).T
        return Records(
            str(path),
            unique_ids(table, columns.id) if columns.id in table else texts.tolist(),
            edges,
            np.empty((sum(sizes), 0)),
            categorical={
                name: Coded.of(np.array(values)) for name, values in zip(ATOM_FEATURES, features, strict=True)
            },
            labels=table.coded(columns.label) if columns.label in table else None,
            sizes=np.array(sizes),
            has_direction=False,
        )
