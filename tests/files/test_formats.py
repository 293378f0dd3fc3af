"""The same graph in each format gives the same pair."""

import io
import zipfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import torch
from torch_geometric.data import Data

from gdalab import load_pair
from gdalab.errors import GdalabError
from tests.files.samples import assert_same_pair

X = np.array([[1.0, 0], [2, 0], [4, 3], [8, 0]])
EDGE_INDEX = np.array([[0, 1, 2], [1, 2, 2]])
Y = np.array([0, 1, -1, 1])
ADJACENCY = scipy.sparse.csr_array((np.ones(3), EDGE_INDEX), (4, 4))
DATA = Data(torch.tensor(X), torch.tensor(EDGE_INDEX), y=torch.tensor(Y))
TU = {
    "A": "1, 2\n2, 1\n4, 5\n",
    "graph_indicator": "1\n1\n2\n3\n3\n",
    "graph_labels": "-1\n1\n1\n",
    "node_attributes": "1.5\n2\n3\n4\n5\n",
}


def both(given):
    return load_pair(given, given)


def npz(path, **arrays):
    np.savez(path / "graph.npz", **arrays)
    return path / "graph.npz"


def tu_folder(path, **changes):
    for part, text in (TU | changes).items():
        (path / f"SET_{part}.txt").write_text(text)
    return path


def csr(prefix, matrix):
    return {f"{prefix}_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


def test_one_graph(tmp_path):
    expected = both(DATA)
    assert expected.source.y.tolist() == Y.tolist()
    assert_same_pair(expected, both([DATA]))
    assert_same_pair(expected, both(Data(DATA.x.to_sparse(), DATA.edge_index, y=DATA.y)))
    assert_same_pair(expected, both(npz(tmp_path, x=X, edge_index=EDGE_INDEX, y=Y)))
    sparse = {**csr("adj", ADJACENCY), **csr("attr", scipy.sparse.csr_array(X))}
    assert_same_pair(expected, both(npz(tmp_path, **sparse, labels=Y)))
    for group in (Y, Y[:, None] == [0, 1]):
        scipy.io.savemat(tmp_path / "graph.mat", {"network": ADJACENCY, "attrb": X, "group": group})
        assert_same_pair(expected, both(tmp_path / "graph.mat"))
    (raw := tmp_path / "pygda/raw").mkdir(parents=True)
    for part, table in {"docs": X, "edgelist": EDGE_INDEX.T, "labels": Y}.items():
        np.savetxt(raw / f"acm_{part}.txt", table, "%d", ",")
    assert_same_pair(expected, both(raw.parent))


def test_a_set_of_graphs(tmp_path):
    expected = both(tu_folder(tmp_path))
    assert (expected.classes, expected.source.ptr.tolist()) == (["-1", "1"], [0, 2, 3, 5])
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for part, text in TU.items():
            archive.writestr(f"SET//SET_{part}.txt", "\ufeff" + text.replace("\n", "\r\n"))
            archive.writestr(f"__MACOSX/._SET_{part}.txt", b"\0\5")
    assert_same_pair(expected, both(tmp_path / "set.zip"))

    x, edge = torch.tensor([[1.5], [2], [3], [4], [5]]), torch.tensor([[0], [1]])
    listed = [Data(x[:2], edge, y=-1), Data(x[2:3], edge[:, :0], y=1), Data(x[3:], edge, y=torch.tensor([1]))]
    arrays = {"x": x, "edge_index": [[0, 3], [1, 4]], "batch": [0, 0, 1, 2, 2], "y": [-1, 1, 1]}
    expected.target_ids = range(3)
    assert_same_pair(expected, both(listed))
    assert_same_pair(expected, both(npz(tmp_path, **arrays)))


def test_smiles(tmp_path):
    (path := tmp_path / "molecules.csv").write_text(
        "ID;SMILES;Label;note\n007;CCO;safe;x\n8;c1ccccc1;toxic;y\n9;[Na+];;z\n"
    )
    pair = both(path)
    assert (pair.target_ids, pair.source.y.tolist()) == (["007", "8", "9"], [0, 1, -1])
    assert (pair.source.ptr.tolist(), pair.source.edge_index.shape[1]) == ([0, 3, 9, 10], 2 * (2 + 6))
    assert pair.preprocessing.vocabularies["element"] == ["C", "Na", "O"]
    path.write_text("smiles,label\nCCO,a\nC1CC,b\n")
    with pytest.raises(GdalabError, match=r"molecules.csv, row 3, column smiles: 'C1CC' is not a valid"):
        both(path)


def test_a_huge_node_id_costs_nothing(tmp_path):
    source = Data(edge_index=DATA.edge_index, y=DATA.y, num_nodes=4)
    pair = load_pair(source, npz(tmp_path, edge_index=[[5], [10**15]]))
    assert pair.target_ids == [5, 10**15]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edge_index": [[0, 1], [1, 10**15]]}, "edges, row 2: the edge names a node beyond the 4"),
        ({"edge_index": EDGE_INDEX.T}, r"shape \(3, 2\)"),
        ({"x": np.where(X == 3, np.inf, X)}, "features, row 3, column 2: the value is not finite"),
        ({"x": X[:0]}, "the graph is empty"),
        ({"y": Y[:3]}, "y has the shape"),
        ({"y": Y + 0.5}, "whole numbers"),
        ({"y": np.array([{}] * 4)}, "allow_pickle=False"),
        ({"ids": ["a", "b", "a", "c"]}, "ids, row 3: the id is repeated"),
        ({"batch": [0, 0, 1, 1]}, "row 2: the edge joins two graphs"),
        (csr("attr", scipy.sparse.csr_array((4, 10**12))), "F at most"),
    ],
)
def test_bad_arrays_are_named(tmp_path, changes, message):
    with pytest.raises(GdalabError, match=f"graph.npz.*{message}"):
        both(npz(tmp_path, **{"x": X, "edge_index": EDGE_INDEX, "y": Y} | changes))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"A": "1, 2\n1, 99999999999\n"}, "A.txt, row 2: the edge names an unknown node"),
        ({"A": "2, 3\n"}, "A.txt, row 1: the edge joins two graphs"),
        ({"graph_indicator": "1\n1\n2\n99999999999\n3\n"}, "graph_indicator.txt, row 4"),
        ({"graph_labels": "1\n"}, "has 1 rows, not 3"),
        ({"node_attributes": "1\n2\nx\n4\n5\n"}, "node_attributes.txt: .*'x'"),
    ],
)
def test_bad_tu_files_are_named(tmp_path, changes, message):
    with pytest.raises(GdalabError, match=message):
        both(tu_folder(tmp_path, **changes))


@pytest.mark.parametrize("name", ["x.mat", "x.npz", "x.zip", "x.parquet", "x.pt"])
def test_a_pickle_under_any_name_is_refused(tmp_path, name):
    torch.save(DATA, buffer := io.BytesIO(), _use_new_zipfile_serialization=False)
    (tmp_path / name).write_bytes(buffer.getvalue())
    with pytest.raises(GdalabError, match=f"cannot read .*{name}"):
        both(tmp_path / name)
