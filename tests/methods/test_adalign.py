import pytest
import torch

from gdalab.backbones import GCN
from gdalab.data.csbm import csbm
from gdalab.data.module import PairedData
from gdalab.losses.nsd import nsd
from gdalab.methods import ADAlign
from gdalab.methods.samplers import Sampler
from tests.helpers import TINY, read_csv

CPU = torch.device("cpu")


@pytest.mark.parametrize("sampler", ["mixture", "direct"])
@pytest.mark.parametrize(("player", "direction"), [(0, -1), (1, 1)], ids=["encoder", "sampler"])
def test_the_encoder_lowers_the_discrepancy_and_the_sampler_raises_it(sampler, player, direction):
    data = PairedData(csbm(nodes=80, feature_shift=3.0))
    method = ADAlign(GCN(32, width=16), 3, sampler=sampler, align_weight=100.0, lr=1e-3)

    def discrepancy():
        torch.manual_seed(1)
        return nsd(method.backbone(data.source), method.backbone(data.target), method.sampler(CPU), method.kappa)

    before = discrepancy()
    torch.manual_seed(1)
    method.loss(data.source, data.target).backward()
    method.configure_optimizers()[player].step()
    assert direction * (discrepancy() - before) > 1e-4


@pytest.mark.parametrize(("kind", "least", "most"), [("low", 1, 10), ("high", 10, 20)])
def test_fixed_bands(kind, least, most):
    radii = Sampler(kind, 2000, 8)(CPU).norm(dim=1)
    assert [radii.min(), radii.max()] == pytest.approx([least, most], abs=0.1)


def test_the_other_samplers_spread():
    random, direct, mixture = (Sampler(kind, 4000, 8)(CPU) for kind in ("random", "direct", "mixture"))
    assert random.std().item() == pytest.approx(1, abs=0.02)
    assert direct.abs().max() <= 1
    assert (mixture**4).mean() / (mixture**2).mean() ** 2 > 3.5  # A scale mixture has heavier tails.


@pytest.mark.parametrize("sampler", ["mixture", "direct", "random", "low", "high"])
def test_every_sampler_trains(fit, sampler):
    folder, _ = fit(f"{TINY} method.sampler={sampler}")
    assert all(0 < float(row["loss/align"]) < 2 for row in read_csv(folder / "metrics.csv"))


def test_alignment_closes_the_gap_and_helps_on_the_demo_pair(fit):
    (aligned, adapted), (free, unadapted) = (
        fit(f"method.align_weight={weight} backbone.width=32") for weight in (1, 0)
    )
    gaps = [float(read_csv(folder / "metrics.csv")[-1]["loss/align"]) for folder in (aligned, free)]
    assert gaps[0] < gaps[1]
    assert adapted["selected"]["accuracy"] > unadapted["selected"]["accuracy"] + 0.02
