"""A generated TU archive of the Twitter set's shape: 4.03 nodes and 4.98 edges a graph, 1,323 words."""

import zipfile

import numpy as np

GRAPHS, WORDS = 144_033, 1323


def write_archive(path, graphs=GRAPHS):
    rng = np.random.default_rng(0)
    sizes = 2 + rng.poisson(2.03, graphs)
    owner = np.arange(graphs).repeat(sizes)
    nodes = np.arange(len(owner))
    edges = []
    for gap in range(1, sizes.max()):  # A path, and some of the other pairs.
        first = nodes[:-gap][owner[:-gap] == owner[gap:]]
        first = first if gap == 1 else first[rng.random(len(first)) < 0.475]
        edges.append(np.stack([first, first + gap], axis=1))
    edges = np.vstack(edges)
    words = (WORDS * rng.random(len(owner)) ** 2).astype(int)
    words[:WORDS] = rng.permutation(WORDS)
    labels = np.where(np.bincount(owner, rng.normal(size=WORDS)[words]) > 0, 1, -1)
    tables = {
        "A": np.vstack([edges, edges[:, ::-1]]) + 1,
        "graph_indicator": owner[:, None] + 1,
        "graph_labels": labels[:, None],
        "node_labels": words[:, None],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part, table in tables.items():
            text = "".join(", ".join(map(str, row)) + "\n" for row in table.tolist())
            archive.writestr(f"{path.stem}//{path.stem}_{part}.txt", text)
