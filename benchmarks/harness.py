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
from gdalab.process import importing_torch


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def run_gdalab(words):
    """The result.json of the real command."""
    with tempfile.TemporaryDirectory() as folder:
        python("-m", "gdalab.run", *words.split(), f"output_dir={folder}", "progress=false", "accelerator=cpu")
        return json.loads(next(Path(folder).glob("*/result.json")).read_text())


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
    """Print a table row. gdalab's time is `fit_seconds` over `epochs`: set-up and evaluation included."""
    result = run_gdalab(words)
    ours = result["fit_seconds"] / result["epochs"]
    theirs, their_memory = run_reference(reference, words, reference_epochs)
    print(
        f"| {label} | {1000 * ours:,.0f} | {1000 * theirs:,.0f} | {theirs / ours:.1f}x "
        f"| {result['peak_memory_mb']:,} | {their_memory:,} |",
        flush=True,
    )
    return ours, theirs


def print_header():
    print("| Task | gdalab ms | Reference ms | Ratio | gdalab MB | Reference MB |\n|---|--:|--:|--:|--:|--:|")


def main(module, count, *words):
    with importing_torch():  # The reference gets the same allocator settings.
        from gdalab.provenance import peak_memory_mb
    settings = resolve(compose(words))
    epochs = import_module(module).epochs(build(settings, "data"), settings)
    ends = [time.perf_counter() for _ in islice(epochs, int(count) + 1)]
    print(json.dumps([(ends[-1] - ends[0]) / int(count), peak_memory_mb()]))


if __name__ == "__main__":
    main(*sys.argv[1:])
