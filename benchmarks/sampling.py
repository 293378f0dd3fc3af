"""`.venv-neighbor/bin/python -m benchmarks.sampling NODES`: the memory that mini-batch steps add to the graphs'."""

import ctypes
import sys
from itertools import islice
from pathlib import Path

from gdalab.config.compose import compose
from gdalab.experiment import Experiment
from gdalab.provenance import peak_memory_mb


def main(nodes):
    experiment = Experiment.prepare(compose(["loader=neighbor", f"data.nodes={nodes}", "data.degree=20"]), None)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak that loading set.
    loaded, largest = peak_memory_mb(), 0
    for source, target in islice(experiment.data.batches(0), 3):
        experiment.method.loss(source, target).backward()
        largest = max(largest, source.num_nodes, target.num_nodes)
    print(f"{loaded:,} MB with the graphs; steps of up to {largest:,} nodes add {peak_memory_mb() - loaded:,} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
