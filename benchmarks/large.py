"""`python -m benchmarks.large`: whole commands on generated graphs of 100,000 and 1,000,000 nodes a domain."""

import time

from benchmarks.harness import run_gdalab

DEGREE = 20


def main():
    print(
        "| Method | Nodes | Edges | Seconds | Peak MB | Microseconds an edge | Bytes an edge |\n|---" + "|--:" * 6 + "|"
    )
    for method in ("adalign", "auto"):
        for nodes in (100_000, 1_000_000):
            start = time.perf_counter()
            result = run_gdalab(f"method={method} data.nodes={nodes} data.degree={DEGREE} method.epochs=5")
            seconds, memory, edges = time.perf_counter() - start, result["peak_memory_mb"], nodes * DEGREE // 2
            costs = f"{seconds:.1f} | {memory:,} | {1e6 * seconds / edges:.1f} | {2**20 * memory / edges:,.0f}"
            print(f"| {method} | {nodes:,} | {edges:,} | {costs} |", flush=True)


if __name__ == "__main__":
    main()
