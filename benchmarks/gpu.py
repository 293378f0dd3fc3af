"""`python -m benchmarks.gpu`: ADAlign on Citation A_C on a GPU, beside the usual-PyG reference on the same card."""

import tempfile
import time
from dataclasses import replace
from itertools import islice

import torch

from benchmarks import pyg_adalign
from gdalab.config.compose import compose
from gdalab.config.settings import build, resolve
from gdalab.experiment import run

WORDS = ["pair=A_C", "tuning=paper", "progress=false"]


def row(label, seconds, accuracy):
    print(f"| {label} | {1000 * seconds:.1f} | {torch.cuda.max_memory_allocated() / 2**20:,.0f} | {accuracy:.1%} |")
    torch.cuda.reset_peak_memory_stats()


def main():
    settings = resolve(compose(WORDS))
    pair = build(settings, "data")
    print(f"{torch.cuda.get_device_name()}\n\n| | ms an epoch | Peak MB | Last accuracy |\n|---|--:|--:|--:|")
    for precision in ("32", "bf16"):
        for extra in (["method.epochs=3"], []):  # The short run loads the kernels.
            with tempfile.TemporaryDirectory() as folder:
                words = [*WORDS, *extra, "accelerator=gpu", f"precision={precision}", f"output_dir={folder}"]
                _, result = run(compose(words), lambda _: pair)
        row(f"gdalab, precision={precision}", result["fit_seconds"] / result["epochs"], result["last"]["accuracy"])

    device = torch.device("cuda")
    epochs = pyg_adalign.epochs(replace(pair, source=pair.source.to(device), target=pair.target.to(device)), settings)
    next(epochs)
    start = time.perf_counter()
    accuracies = [*islice(epochs, result["epochs"] - 1)]
    row("Usual PyG", (time.perf_counter() - start) / len(accuracies), accuracies[-1])


if __name__ == "__main__":
    main()
