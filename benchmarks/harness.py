"""Timing helpers. Every measurement gets a process of its own, so peak memory is its own too."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from itertools import islice
from pathlib import Path

from gdalab.config.compose import compose
from gdalab.config.settings import build, resolve
from gdalab.startup import importing_torch


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def run_sweep(words, multirun=True):
    """Each result.json of the real command."""
    with tempfile.TemporaryDirectory() as folder:
        fixed = ["-m"] * multirun + [f"output_dir={folder}", "progress=false", "accelerator=cpu"]
        python("-m", "gdalab.run", *fixed, *words.split())
        return [json.loads(path.read_text()) for path in Path(folder).glob("*/result.json")]


def run_gdalab(words):
    return run_sweep(words, multirun=False)[0]


def run_reference(module, words, epochs):
    """Mean seconds an epoch, after the first, and peak MB of a reference's `epochs` generator."""
    return json.loads(python("-m", "benchmarks.harness", module, str(epochs), *words.split()))


def wall_seconds(function, *arguments, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare(label, words, reference, reference_epochs):
    """Print a table row, and return both times an epoch."""
    result = run_gdalab(words)
    theirs, their_memory = run_reference(reference, words, reference_epochs)
    return print_row(label, result, theirs, their_memory), theirs


def print_row(label, result, theirs, their_memory):
    """gdalab's time, which it returns, is `fit_seconds` over `epochs`: set-up and evaluation included."""
    ours = result["fit_seconds"] / result["epochs"]
    print(
        f"| {label} | {1000 * ours:,.0f} | {1000 * theirs:,.0f} | {theirs / ours:.1f}x "
        f"| {result['peak_memory_mb']:,} | {their_memory:,} |",
        flush=True,
    )
    return ours


def print_header(other="Reference"):
    print(f"| Task | gdalab ms | {other} ms | Ratio | gdalab MB | {other} MB |\n|---|--:|--:|--:|--:|--:|")


def main(module, count, *words):
    with importing_torch():  # The reference gets the same allocator settings.
        from gdalab.provenance import peak_memory_mb
    settings = resolve(compose(words))
    epochs = import_module(module).epochs(build(settings, "data"), settings)
    ends = [time.perf_counter() for _ in islice(epochs, int(count) + 1)]
    print(json.dumps([(ends[-1] - ends[0]) / int(count), peak_memory_mb()]))


if __name__ == "__main__":
    main(*sys.argv[1:])
