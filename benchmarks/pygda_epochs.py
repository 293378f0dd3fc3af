"""Times one PyGDA method. `benchmarks.baselines` runs this file with the peer's interpreter, so it needs no gdalab."""

import json
import sys
import time
from pathlib import Path

import pygda.models
import torch
from torch_geometric.data import Data


def main(name, options, path):
    domains = [Data(**fields) for fields in torch.load(path)]
    kind, ends = getattr(pygda.models, name), []
    sys.modules[kind.__module__].logger = lambda **_: ends.append(time.perf_counter())  # Called after each epoch.
    shape = {"in_dim": domains[0].num_features, "num_classes": int(domains[0].y.max()) + 1}
    kind(**shape, **json.loads(options), device="cpu").fit(*domains)
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 2**10
    print(json.dumps([(ends[-1] - ends[0]) / (len(ends) - 1), peak]))


if __name__ == "__main__":
    main(*sys.argv[1:])
