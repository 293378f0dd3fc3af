"""`python -m benchmarks.paths`: wall seconds of what users call, on a small and a large input."""

import tempfile
from functools import partial
from pathlib import Path

import torch
from torch_geometric.data import Data

import gdalab
from benchmarks.harness import python, run_gdalab, wall_seconds
from benchmarks.own_data import write_folder

EDGES = (1_000, 3_000_000)
once = partial(wall_seconds, repeats=1)


def own_files(folder, edges):
    write_folder(data := folder / "data", edges)
    inputs = ["data=files", f"data.source={data}", f"data.target={data}", "progress=false"]
    for method in ("adalign", "auto"):
        out = folder / method
        yield (
            f"run {method}, 5 epochs",
            once(python, "-m", "gdalab.run", *inputs, f"method={method}", "method.epochs=5", f"output_dir={out}"),
        )
        yield (
            f"predict {method}",
            once(python, "-m", "gdalab.predict", f"run={out}", f"input={data}", f"output={out}.csv"),
        )
    yield "report of one run", once(python, "-m", "gdalab.report", str(folder / "adalign"))

    nodes = edges // 10
    graph = Data(torch.randn(nodes, 15), torch.randint(nodes, (2, edges)), y=torch.arange(nodes) % 3)
    options = {"settings": {"method.epochs": 5}, "progress": False, "output_dir": folder / "api"}
    yield "gdalab.fit, 5 epochs", once(partial(gdalab.fit, graph, graph, **options))
    yield "Run.predict", once(gdalab.Run(folder / "api").predict, graph)


def main():
    gdalab.fit  # noqa: B018  The import is timed by the commands, not by the calls.
    columns = []
    for edges in EDGES:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(own_files(Path(folder), edges)))
    print("| Path |", *(f"{edges:,} edges |" for edges in EDGES), "\n|---|--:|--:|")
    for path in columns[0]:
        print(f"| {path} |", *(f"{column[path]:.1f} |" for column in columns))
    for pair in ("A_C", "N0_N1"):
        print(f"The whole command method=auto pair={pair}: {once(run_gdalab, f'method=auto pair={pair}'):.1f} s")


if __name__ == "__main__":
    main()
