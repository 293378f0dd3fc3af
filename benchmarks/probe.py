"""`python -m benchmarks.probe`: on the planted pair, how well a linear probe reads the label from each part."""

import tempfile
from statistics import fmean

import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gdalab import Run
from gdalab.config.compose import compose
from gdalab.experiment import run


@torch.no_grad()
def probe(finished):
    """Five-fold accuracy on the target, from the causal and from the spurious part."""
    target = finished.reload_pair().target
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return [cross_val_score(model, part.numpy(), target.y.numpy()).mean() for part in finished.method.split(target)[1:]]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        words = ["method=slogan", "data=motifs", "progress=false", f"output_dir={scratch}"]
        scores = [probe(Run(run(compose([*words, f"seed={seed}"]))[0])) for seed in range(5)]
    for name, values in zip(("causal", "spurious"), zip(*scores, strict=True), strict=True):
        print(f"{name}: {100 * fmean(values):.1f}", [round(100 * float(value), 1) for value in values])


if __name__ == "__main__":
    main()
