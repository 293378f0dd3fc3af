"""A folder of tables: nodes, edges and, for a set of graphs, graphs."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gdalab.data.graph import UNLABELLED
from gdalab.data.readers.numbers import read_features, read_numbers
from gdalab.data.readers.options import Columns, ReadOptions
from gdalab.data.readers.table import Table, clean, connect, normalise
from gdalab.data.records import Coded, Records, match_key
from gdalab.errors import GdalabError


def read_folder(files: dict[str, Path], options: ReadOptions) -> Records:
    """`files` maps nodes, edges and perhaps graphs to their paths."""
    columns = options.columns
    with connect() as database:
        nodes = Table(database, "nodes", files["nodes"], [columns.id], options)
        edges = Table(database, "edges", files["edges"], [columns.source, columns.target], options)
        ignored = set(map(normalise, options.ignore))
        is_set = "graphs" in files or (columns.graph in nodes and normalise(columns.graph) not in ignored)
        if is_set and columns.graph not in nodes:
            raise GdalabError(f"{nodes.path} has no column {columns.graph}, which {files['graphs'].name} needs")
        # Node ids may repeat between graphs if the edges name their graph.
        scope = columns.graph if is_set and columns.graph in edges else None
        ids = unique_ids(nodes, columns.id, scope)
        roles = {*ignored, *map(normalise, [columns.id, columns.label, columns.graph])}
        records = Records(
            str(nodes.path),
            ids,
            np.stack([_endpoints(edges, end, nodes, columns.id, scope) for end in (columns.source, columns.target)]),
            *read_features(nodes, [header for header in nodes.columns if header not in roles], options),
            weight=_weights(edges, options),
        )
        if not is_set:
            return replace(records, labels=nodes.coded(columns.label) if columns.label in nodes else None)
        if columns.label in nodes and normalise(columns.label) not in ignored:
            raise GdalabError(
                f"{nodes.path}, column {columns.label}: a graph's label goes in graphs.csv; "
                "rename the column to use it as a feature, or list it in data.ignore"
            )
        graphs = Table(database, "graphs", files["graphs"], [columns.graph], options) if "graphs" in files else None
        return _group(records, nodes, edges, graphs, columns)


def unique_ids(table: Table, header: str, scope: str | None = None) -> list[str]:
    """A column's text as written. It must be unique, within `scope` if given."""
    keys = ", ".join(clean(table[name]) for name in (header, scope) if name)
    table.refuse(header, f"{clean(table[header])} IS NULL", "is empty")
    repeats = f"SELECT rowid FROM {table.name} QUALIFY row_number() OVER (PARTITION BY {keys} ORDER BY rowid) > 1"
    table.refuse(header, f"rowid IN ({repeats})", "is repeated")
    (ids,) = table.select(table[header])
    if not len(ids):
        raise GdalabError(f"{table.path} has no rows below its header: the graph is empty")
    return ids.tolist()


def _endpoints(edges: Table, end: str, nodes: Table, node_id: str, scope: str | None) -> np.ndarray:
    """[E] node indices. Ids are matched as text, so a huge one costs nothing."""
    matched = [(end, node_id), *([(scope, scope)] if scope else [])]
    numbered = "(SELECT *, row_number() OVER (ORDER BY rowid) - 1 AS position FROM nodes)"
    for key in (str, clean):  # Cleaning every endpoint costs more than the join, and most files need none.
        on = " AND ".join(f"{key('e.' + edges[left])} = {key('n.' + nodes[right])}" for left, right in matched)
        query = f"SELECT e.rowid, coalesce(n.position, -1) FROM edges e LEFT JOIN {numbered} n ON {on}"
        rowids, positions = edges.database.sql(query).fetchnumpy().values()
        if (positions >= 0).all():
            break
    else:
        where = f"{nodes.path.name}{' for this graph' if scope else ''}"
        edges.refuse(end, f"rowid = {rowids[positions < 0].min()}", f"is not a node of {where}")
    return positions[rowids.argsort(kind="stable")]


def _weights(edges: Table, options: ReadOptions) -> np.ndarray | None:
    header = options.columns.weight
    if not options.weighted or header not in edges:
        return None
    (rowids,) = edges.select("rowid")
    weight = read_numbers(edges, [header], options).get(header, np.full(len(rowids), np.nan))
    if (faulty := ~(weight >= 0)).any():
        edges.refuse(header, f"rowid = {rowids[faulty.argmax()]}", "is not a number of 0 or more")
    return weight


def _group(records: Records, nodes: Table, edges: Table, graphs: Table | None, columns: Columns) -> Records:
    """Order the nodes by graph: first those that `graphs` lists, then any others, which have no label."""
    nodes.refuse(columns.graph, f"{clean(nodes[columns.graph])} IS NULL", "is empty")
    membership = nodes.coded(columns.graph)
    listed = unique_ids(graphs, columns.graph) if graphs else []
    named: dict[str, str] = {}
    for name in (*listed, *membership.values):
        named.setdefault(match_key(name), name)
    ids = list(named.values())
    owner = membership.recode(ids)
    sizes = np.bincount(owner, minlength=len(ids))
    if graphs and not sizes.all():
        rowid = graphs.select("rowid")[0][sizes.argmin()]
        graphs.refuse(columns.graph, f"rowid = {rowid}", f"is an empty graph: {nodes.path.name} has no node of it")
    if (crossing := owner[records.edges[0]] != owner[records.edges[1]]).any():
        edges.fail(edges.select("rowid")[0][crossing.argmax()], columns.target, "the edge joins two graphs")

    labels = graphs.coded(columns.label) if graphs and columns.label in graphs else None
    if labels:
        labels.codes = np.pad(labels.codes, (0, len(ids) - len(listed)), constant_values=UNLABELLED)
    order = owner.argsort(kind="stable")
    return replace(
        records,
        ids=ids,
        edges=order.argsort()[records.edges],
        numeric=records.numeric[order],
        categorical={name: Coded(column.values, column.codes[order]) for name, column in records.categorical.items()},
        labels=labels,
        sizes=sizes,
    )
