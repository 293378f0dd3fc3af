"""`python -m benchmarks.baselines [--peer PYTHON]`: every baseline's speed, and with a peer, its ratio to PyGDA."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

import torch

from benchmarks.harness import print_header, print_row, run_gdalab, run_sweep
from gdalab.data.node_benchmarks import citation

NODE = "dane udagcn adagcn strurw sagda grade pairalign graphalign a2gnn tdss dgsda gaa hgda".split()  # noqa: SIM905
GRAPH = "meanteacher infograph dann toalign dua daregram coco mtdf".split()  # noqa: SIM905
# PyGDA's class and options, and the words that make gdalab do the same work. Both have two layers of width 128.
PEERS = {
    "A2GNN": ({"t_pnums": 10, "dropout": 0.5}, "backbone.dropout=0.5 method.mmd_draws=5"),
    "DANE": ({"dropout": 0.1}, "method.critic_rows=null"),
    "SAGDA": ({}, ""),
    "StruRW": ({"dropout": 0.2, "ew_start": 10, "ew_freq": 10}, ""),
    "AdaGCN": ({}, "method.critic_rows=null"),
    "UDAGCN": ({}, ""),
    "GRADE": ({"dropout": 0.5}, ""),
    "PairAlign": ({"edge_rw": True, "label_rw": True, "weight_CE_src": True}, ""),
}


def beside_pygda(peer):
    """PyGDA's time leaves out its first epoch, and so its set-up. gdalab's includes set-up and evaluation."""
    pair, ratios = citation("A_C"), []
    print_header("PyGDA")
    with tempfile.NamedTemporaryFile() as data:
        every = [torch.ones(graph.num_nodes, dtype=torch.bool) for graph in (pair.source, pair.target)]
        domains = zip((pair.source, pair.target), every, strict=True)
        torch.save(
            [{"x": g.x.to_dense(), "edge_index": g.edge_index, "y": g.y, "train_mask": m} for g, m in domains],
            data.name,
        )
        for name, (options, words) in PEERS.items():
            ours = run_gdalab(f"method={name.lower()} pair=A_C backbone.depth=2 method.epochs=30 {words}")
            options = json.dumps({"hid_dim": 128, "num_layers": 2, "epoch": 2, **options})
            line = [peer, Path(__file__).with_name("pygda_epochs.py"), name, options, data.name]
            output = subprocess.check_output(line, env=os.environ | {"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"})
            seconds, memory = json.loads(output.splitlines()[-1])
            ratios.append(seconds / print_row(name, ours, seconds, memory))
    print(f"Median ratio: {statistics.median(ratios):.1f}x\n")


def table_2():
    """ADAlign's Table 2, with each method's default settings."""
    print("| Method | A_C ms | A_C MB | A_D ms | A_D MB |\n|---|--:|--:|--:|--:|")
    for method in ("a2gnn", "tdss", "gaa", "hgda", "adalign"):
        results = (run_gdalab(f"method={method} pair={pair} method.epochs=15") for pair in ("A_C", "A_D"))
        print(f"| {method} |", *(f"{milliseconds(r)} | {r['peak_memory_mb']:,} |" for r in results), flush=True)


def every_method():
    """Milliseconds an adaptation epoch. GraphAlign's is the mean of its two stages."""
    node = f"method={','.join(NODE)} pair=U_E,DE_EN method.epochs=10"
    graph = f"method={','.join(GRAPH)} pair=N0_N1 method.epochs=3 method.warmup_epochs=1"
    results = run_sweep(node.replace("graphalign,", "")) + run_sweep(graph)
    results += run_sweep("method=graphalign pair=U_E,DE_EN method.epochs=10 method.warmup_epochs=15")
    for pair in ("U_E", "DE_EN", "N0_N1"):
        times = {result["method"]: milliseconds(result) for result in results if result["pair"] == pair}
        print(f"{pair}, ms:", ", ".join(f"{method} {times[method]}" for method in sorted(times)))


def milliseconds(result):
    epochs = result["epochs"] + result["warmup_epochs"] * (result["method"] == "graphalign")
    return f"{1000 * result['fit_seconds'] / epochs:,.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a Python interpreter that has PyGDA 1.2.0")
    if peer := parser.parse_args().peer:
        beside_pygda(peer)
    table_2()
    every_method()
