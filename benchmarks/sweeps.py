"""`python -m benchmarks.sweeps`: a job's cost beyond its training, memory over 200 jobs, and a large report."""

import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.harness import python, wall_seconds

SWEEP = "pair=U_B,U_E,B_U,B_E,E_U method=adalign,source_only seed=range(20) method.epochs=2 progress=false"
COPIES = 25


def main():
    with tempfile.TemporaryDirectory() as scratch:
        python("-m", "gdalab.run", "-m", *SWEEP.split(), f"output_dir={scratch}")
        paths = sorted(Path(scratch).glob("*/result.json"), key=lambda path: path.stat().st_mtime)
        results = [json.loads(path.read_text()) for path in paths]
        elapsed = paths[-1].stat().st_mtime - paths[0].stat().st_mtime
        overhead = (elapsed - sum(result["fit_seconds"] for result in results[1:])) / (len(results) - 1)
        print(f"{len(results)} jobs: {overhead:.3f} s a job beyond training")
        print("Peak MB after 20, 100 and 200 jobs:", [results[count - 1]["peak_memory_mb"] for count in (20, 100, 200)])

        for path, result in zip(paths, results, strict=True):
            for copy in range(1, COPIES):
                (folder := Path(f"{path.parent}-{copy}")).mkdir()
                shutil.copy(path.with_name("metrics.csv"), folder)
                result["settings"]["method"]["lr"] = (copy % 5 + 1) / 100
                (folder / "result.json").write_text(json.dumps(result | {"seed": result["seed"] + 20 * copy}, indent=1))
        seconds = wall_seconds(python, "-m", "gdalab.report", scratch, repeats=1)
        print(f"A report of {COPIES * len(results):,} runs: {seconds:.1f} s")


if __name__ == "__main__":
    main()
