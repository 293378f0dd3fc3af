import csv
import io
import re
import unicodedata

import duckdb
import pytest
import torch

from gdalab import load_pair
from gdalab.data import records
from gdalab.errors import GdalabError
from tests.files.samples import EDGES, NODES, SET, assert_same_pair


def rewritten(text, change=str, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(map(change, row) for row in csv.reader(text.splitlines()))
    return out.getvalue()


def test_a_clean_folder(load):
    pair = load()
    assert list(pair.target_ids) == ["007", "7", "a,b", "Zoë", "lone"]
    assert [pair.classes[y] if y >= 0 else None for y in pair.source.y] == ["NA", "=1+1", "NA", None, "01"]
    expected = [[0, 0.5, 0, 1, 0], [0.5, 0, 2, 0, 0], [0, 2, 0, 0, 0], [1, 0, 0, 1, 0], [0] * 5]
    assert pair.source.operator("sum").to_dense().tolist() == expected
    x = pair.source.x.to_dense()
    assert x[:, :3].tolist() == [[0, 0, 1], [1, 0, 0], [0, 0, 1], [0, 0, 0], [0, 1, 0]]
    known = torch.tensor([1.5, 2000.25, -3, 4])
    torch.testing.assert_close(x[[0, 1, 3, 4], 3], (known - known.mean()) / known.std(correction=0))
    assert x[2, 3] == 0  # A missing number becomes the mean.


SAVED_AS = {
    "semicolons": lambda text: rewritten(text, delimiter=";"),
    "decimal commas": lambda text: rewritten(text, lambda cell: cell.replace(".", ","), delimiter=";"),
    "quoted decimal commas": lambda text: rewritten(text, lambda cell: cell.replace(".", ",")),
    "tabs": lambda text: rewritten(text, delimiter="\t"),
    "all quoted": lambda text: rewritten(text, quoting=csv.QUOTE_ALL),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "mixed line endings": lambda text: text.replace("\n", "\r\n", 2),
    "header case": lambda text: re.sub(".+", lambda line: line[0].upper().replace(",", " , "), text, count=1),
    "space after commas": lambda text: re.sub(",(?!b)", ", ", text).replace(",blue", ", blue"),
    "blank rows": lambda text: text.replace("\n", "\n\n,,\n  \n"),
    "title": lambda text: "Exported on Monday, by hand\n\n" + text,
    "padded title": lambda text: "My graph,,,\n,,,\n" + text,
    "trailing delimiter": lambda text: text.replace("\n", ",\n"),
    "no last newline": str.rstrip,
    "index column": lambda text: "".join(f"{i or ''},{line}\n" for i, line in enumerate(text.splitlines())),
    "NA for a number": lambda text: text.replace(",,red", ",N/A,red"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them(load, way):
    assert_same_pair(load(), load(nodes=SAVED_AS[way](NODES), edges=SAVED_AS[way](EDGES)))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_named_and_can_be_chosen(load, encoding):
    tables = {"nodes": NODES.encode(encoding), "edges": EDGES.encode(encoding)}
    with pytest.raises(GdalabError, match="UTF-8"):
        load(**tables)
    assert_same_pair(load(), load({"encoding": encoding}, **tables))


def test_accents_match_however_they_are_encoded_and_spaces_in_an_id_come_back(load):
    assert_same_pair(load(), load(edges=unicodedata.normalize("NFD", EDGES)))
    assert load(nodes=NODES.replace("lone", '" lone "')).target_ids[-1] == " lone "


def test_parquet_and_odd_folder_names(load, folder, tmp_path):
    (path := tmp_path / "label=[x] *'s").mkdir()
    for table in folder().iterdir():
        duckdb.read_csv(table, dtype=["VARCHAR", "VARCHAR"]).write_parquet(str(path / f"{table.stem}.parquet"))
    assert_same_pair(load(), load_pair(path, path))


def test_column_names_are_configurable(load):
    tables = {
        "nodes": NODES.replace("id,label", 'key,"a ""class""; --"'),
        "edges": EDGES.replace("source,target", "from,to"),
    }
    columns = {"id": "key", "label": 'a "class"; --', "source": "from", "target": "to"}
    assert_same_pair(load(), load({"columns": columns}, **tables))


def test_columns_match_by_name_and_share_a_vocabulary(folder):
    edges = "source,target\n"
    source = folder("id,label,a,kind,b\n1,x,1,p,10\n2,y,3,q,30\n", edges)
    pair = load_pair(source, folder("B,Kind,id,A\n30,q,1,3\n10,r,2,1\n", edges))
    assert pair.source.x.tolist() == [[1, 0, 0, -1, -1], [0, 1, 0, 1, 1]]
    assert pair.target.x.tolist() == [[0, 1, 0, 1, 1], [0, 0, 1, -1, -1]]
    assert pair.target.y is None


def test_wild_scales_come_out_alike(load):
    rows = [f"{i},{i % 2},{i}e-200,{i}e200,{1_700_000_000 + i},5\n" for i in range(1, 9)]
    x = load(nodes="id,label,tiny,huge,time,same\n" + "".join(rows), edges="source,target\n").source.x
    torch.testing.assert_close(x, torch.stack([x[:, 0]] * 3 + [torch.zeros(8)], dim=1))
    assert x[:, 0].std(correction=0) == pytest.approx(1)


def test_without_features_structural_ones_are_built(load):
    pair = load(
        nodes="id,label\nhub,a\n1,b\n2,b\n99999999999999999999,b\n", edges="source,target\nhub,1\nhub,2\n1,hub\n"
    )
    degree = pair.source.x[:, 0]
    assert degree[0] > degree[1] == degree[2] > degree[3]


def test_directed_unweighted_categorical_and_ignored(load):
    pair = load({"directed": True, "weighted": False, "categorical": ["Size"], "ignore": ["colour"]})
    assert pair.source.operator("sum").to_dense()[:, 3].tolist() == [1, 0, 0, 1, 0]
    assert pair.source.operator("sum").to_dense()[3].tolist() == [0, 0, 0, 1, 0]
    assert pair.preprocessing.vocabularies == {"size": ["-3", "4", "1.5", "2000.25"]}


def test_a_set_of_graphs(load):
    pair = load(**SET)
    assert (pair.target_ids, pair.classes, pair.source.y.tolist()) == (["g1", "g2", "g3"], ["no", "yes"], [1, 0, -1])
    assert pair.source.ptr.tolist() == [0, 2, 4, 5]
    assert pair.source.x.to_dense().argmax(1).tolist() == [0, 2, 0, 1, 0]
    assert pair.source.edge_index.tolist() == [[1, 0, 3, 2], [0, 1, 2, 3]]


UNSCOPED = {"nodes": "graph,id\ng1,a\ng2,b\n", "edges": "source,target\na,b\n", "graphs": SET["graphs"]}


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"edges": EDGES + "007,07,1\n"}, r"edges.csv, row 7, column target: '07' is not a node of nodes.csv"),
        ({"edges": EDGES + ",7,1\n"}, r"edges.csv, row 7, column source: '' is not a node"),
        ({"edges": EDGES + "7,7,-1\n"}, r"edges.csv, row 7, column weight: '-1'"),
        ({"edges": EDGES + "7,7,\n"}, r"edges.csv, row 7, column weight"),
        ({"edges": "from,to\n7,7\n"}, r"edges.csv has no column source \(found 'from', 'to'\)"),
        ({"nodes": NODES + "7,NA,1,red\n"}, r"nodes.csv, row 7, column id: '7' is repeated"),
        ({"nodes": "Title\n" + NODES + ",NA,1,red\n"}, r"nodes.csv, row 8, column id: '' is empty"),
        ({"nodes": NODES + "x,NA,inf,red\n"}, r"nodes.csv, row 7, column size: 'inf' is not finite"),
        ({"nodes": NODES + "x,NA,1e999,red\n"}, r"nodes.csv, row 7, column size: '1e999'"),
        ({"nodes": NODES + "x,NA,1O,red\n"}, r"row 7, column size: '1O' is not a plain number"),
        ({"nodes": NODES + 'x,NA,"1,5",red\n'}, r"row 2, column size: '1.5' has a point"),
        ({"nodes": NODES + "x,NA,1,5,red\n"}, r"nodes.csv, row 7: the cells do not match"),
        ({"nodes": NODES + "x,NA,1"}, r"nodes.csv, row 7: the cells do not match"),
        ({"nodes": NODES + '"x,NA,1,red\ny,NA,1,red\n'}, r"nodes.csv: a quote is misplaced or never closed"),
        (
            {"edges": EDGES + "7,7,1\n" * 30_000 + '7,7,"1\n7,lone,1'},
            r"edges.csv, near row 30007: a quote is never closed",
        ),
        (
            {"nodes": 'id,label,n\n1,a,"1,234"\n2,b,5\n', "edges": "source,target"},
            r"row 2, column n: '1,234' is ambiguous",
        ),
        ({"nodes": "id,label,n\n1,a,5%\n2,b,7%\n", "edges": "source,target"}, r"row 2, column n: '5%' is not a plain"),
        ({"nodes": NODES.replace("colour", "Size")}, r"the column size twice"),
        ({"nodes": "id,label\n1,a\n2,a\n3,\n", "edges": "source,target"}, r"nodes.csv has the single class 'a'"),
        ({"nodes": NODES.replace("label", "kind").replace("01", "b")}, r"nodes.csv has no labels"),
        ({"nodes": "id,label\n"}, r"nodes.csv has no rows .* the graph is empty"),
        ({"nodes": ""}, r"nodes.csv has no column id \(found nothing\)"),
        (SET | {"graphs": SET["graphs"] + "g9,no\n"}, r"graphs.csv, row 4, column graph: 'g9' is an empty graph"),
        (SET | {"edges": SET["edges"] + "g3,1,2\n"}, r"edges.csv, row 4, column target: '2' .* for this graph"),
        (SET | {"nodes": SET["nodes"].replace("atom", "label")}, r"a graph's label goes in graphs.csv"),
        (UNSCOPED, r"edges.csv, row 2, column target: the edge joins two graphs"),
    ],
)
def test_bad_input_is_named(load, tables, message):
    with pytest.raises(GdalabError, match=message):
        load(**tables)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"nodes": NODES.replace("size", "mass")}, r"nodes.csv has no column size"),
        ({"nodes": "id,size,colour\n1,2,3\n", "edges": "source,target,weight"}, r"column colour: numbers here"),
        ({"edges": "source,target\n7,007\n"}, r"has no weights"),
        (SET, r"is node-level data, but .* is graph-level"),
    ],
)
def test_domains_that_do_not_match(folder, tables, message):
    with pytest.raises(GdalabError, match=message):
        load_pair(folder(), folder(**tables))


def test_a_file_past_the_limit_is_refused_unread(folder):
    path = folder()
    with (path / "edges.csv").open("ab") as file:
        file.truncate(records.MAX_FILE_BYTES + 1)
    with pytest.raises(GdalabError, match=r"edges\.csv .* the limit is 4 GiB"):
        load_pair(path, path)
    (path / "edges.csv").unlink()
