"""`python -m benchmarks.own_data`: loading and predicting from CSV files, at three sizes."""

import json
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from benchmarks.harness import python
from gdalab.startup import importing_torch

EDGES = (1_000, 1_000_000, 10_000_000)


def write_folder(folder, edges):
    """One node for ten edges, with text ids, eight numbers and a category."""
    nodes = edges // 10
    features = ", ".join(["'k' || i % 7 AS kind", *(f"round(random() * 10 ** {k}, 4) AS x{k}" for k in range(8))])
    tables = {
        "nodes": f"SELECT 'n' || i AS id, 'c' || i % 3 AS label, {features} FROM range({nodes}) t(i)",
        "edges": f"SELECT 'n' || i % {nodes} AS source, 'n' || hash(i) % {nodes} AS target FROM range({edges}) t(i)",
    }
    folder.mkdir()
    for name, query in tables.items():
        duckdb.sql(query).write_csv(str(folder / f"{name}.csv"))


def measure(run, folder):
    with importing_torch():
        from gdalab import Run
        from gdalab.data.readers import ReadOptions, read
        from gdalab.provenance import peak_memory_mb
    finished = Run(run)
    start = time.perf_counter()
    finished.preprocessing.apply(read(folder, "input", ReadOptions())[0])
    loaded = time.perf_counter()
    finished.predict(folder).save(Path(folder) / "labels.out")
    print(json.dumps([loaded - start, time.perf_counter() - loaded, peak_memory_mb()]))


def main():
    print("| Edges | Load, s | Load, predict and write, s | Peak MB |\n|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / str(edges) for edges in EDGES]
        for folder, edges in zip(folders, EDGES, strict=True):
            write_folder(folder, edges)
        inputs = [f"data.{role}={folders[0]}" for role in ("source", "target")]
        python(
            "-m", "gdalab.run", "data=files", *inputs, "method.epochs=2", f"output_dir={scratch}/run", "progress=false"
        )
        for folder, edges in zip(folders, EDGES, strict=True):
            load, predict, memory = json.loads(python("-m", "benchmarks.own_data", f"{scratch}/run", str(folder)))
            print(f"| {edges:,} | {load:.2f} | {predict:.2f} | {memory:,} |", flush=True)


if __name__ == "__main__":
    measure(*sys.argv[1:]) if sys.argv[1:] else main()
