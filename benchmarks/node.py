"""`python -m benchmarks.node`: ADAlign's speed, memory and start-up. Run it on an idle machine."""

from benchmarks.harness import compare, print_header, python, run_gdalab, wall_seconds

BLOG_PRESET = "backbone.source_hops=1 backbone.target_hops=1 backbone.head_hops=1 method.frequencies=8"
TASKS = [
    ("Citation A_C", "pair=A_C tuning=paper", 4),
    ("Airport U_E", "pair=U_E tuning=paper", 100),
    ("Twitch DE_EN", "pair=DE_EN tuning=paper", 8),
    ("Noisy Blog stand-in", f"data=blog_clean data.feature_noise=0.3 pair=B1_B2 {BLOG_PRESET} method.epochs=100", 6),
]


def main():
    print_header()
    for label, words, reference_epochs in TASKS:
        compare(label, words, "benchmarks.pyg_adalign", reference_epochs)

    for count in (128, 4096):
        result = run_gdalab(f"pair=A_C tuning=paper method.epochs=5 method.frequencies={count}")
        print(f"A_C at {count} frequencies: {result['peak_memory_mb']} MB")

    print(f"Bare imports: {wall_seconds(python, '-c', 'import torch, lightning, torch_geometric'):.1f} s")
    print(f"A whole one-epoch run on U_E: {wall_seconds(run_gdalab, 'pair=U_E method.epochs=1'):.1f} s")
    print(f"--help: {wall_seconds(python, '-m', 'gdalab.run', '--help'):.1f} s")


if __name__ == "__main__":
    main()
