"""`python -m benchmarks.graph`: graph-level training and loading. Run it on an idle machine."""

import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.harness import compare, print_header, wall_seconds
from benchmarks.twitter_shape import write_archive
from gdalab.data.download import fetch
from gdalab.data.graph_benchmarks import tu

REFERENCE = "benchmarks.pyg_slogan"
TASKS = [("NCI1 N0_N1", "pair=N0_N1", 20, 5), ("Twitter-shaped", "data=tu data.name=shaped pair=D1_D2", 4, 1)]


def main():
    nci1 = fetch("tu/NCI1.zip")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GDALAB_CACHE"] = cache
        write_archive(Path(cache) / "tu/shaped.zip")
        shutil.copy(nci1, Path(cache) / "tu")
        first, again = (wall_seconds(tu, "shaped", "D2_D3", repeats=repeats) for repeats in (1, 3))
        print(f"Loading the Twitter-shaped archive: {first:.2f} s, then {again:.2f} s from the cache\n")

        print_header()
        for label, data, epochs, reference_epochs in TASKS:
            phases = {"source": "source_only", "adaptation": "slogan method.warmup_epochs=1"}
            source, adaptation = (
                compare(
                    f"{label}, {phase}", f"{data} method={method} method.epochs={epochs}", REFERENCE, reference_epochs
                )
                for phase, method in phases.items()
            )
            ours, theirs = ((100 * a + 30 * b) / 130 for a, b in zip(source, adaptation, strict=True))
            print(
                f"| {label}, weighted 100:30 | {1000 * ours:,.0f} | {1000 * theirs:,.0f} | {theirs / ours:.1f}x | | |"
            )


if __name__ == "__main__":
    main()
