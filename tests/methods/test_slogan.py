import pytest
import torch

from gdalab.backbones import GCN
from gdalab.data.module import PairedData
from gdalab.data.motifs import motifs
from gdalab.losses.information import empirical_joint
from gdalab.methods import SLOGAN
from tests.helpers import TINY_SET, read_csv, weights

TASK = f"method=slogan {TINY_SET} method.warmup_epochs=3"
ENCODER = "backbone.layers.0.weight"


def test_phases_are_logged_and_only_adaptation_is_eligible(fit):
    folder, result = fit(f"{TASK} selection=infomax")
    rows = read_csv(folder / "metrics.csv")
    assert [row["phase"] for row in rows] == ["1"] * 3 + ["2"] * 4
    terms = ["loss/target", "loss/disentangle", "loss/posterior", "loss/reconstruct", "loss/swap"]
    terms += ["information/causal_label", "information/spurious_label", "information/spurious_embedding"]
    for name in [*terms, "confident/0", "confident/1", "cross_covariance"]:
        assert [bool(row[name]) for row in rows] == [False] * 3 + [True] * 4
    assert result["warmup"]["accuracy"] == float(rows[2]["target/accuracy"])
    assert min(pick["epoch"] for pick in [result["oracle"], *result["rules"].values()]) > 3


def test_the_warm_up_is_source_only_training(fit):
    folders = fit(f"{TASK} method.class_balanced=false")[0], fit(f"method=source_only {TINY_SET}")[0]
    warm_up, source_only = ([row["loss/source"] for row in read_csv(f / "metrics.csv")[:3]] for f in folders)
    assert warm_up == source_only


@pytest.mark.parametrize(
    ("switch", "term"),
    [("target_loss", "loss/target"), ("disentangle", "loss/disentangle"), ("intervene", "loss/swap")],
)
def test_each_ablation_removes_a_term_that_reaches_the_encoder(fit, switch, term):
    (whole, _), (ablated, _) = fit(TASK), fit(f"{TASK} method.{switch}=false")
    assert term not in read_csv(ablated / "metrics.csv")[-1]
    assert not torch.equal(weights(whole)[ENCODER], weights(ablated)[ENCODER])


@pytest.mark.parametrize("frozen", [True, False])
def test_frozen_norms_keep_the_warm_ups_statistics(fit, frozen):
    short, long = (
        weights(fit(f"{TASK} method.freeze_norms={frozen} method.epochs={n} selection=last")[0]) for n in (1, 3)
    )
    means = [name for name in short if name.endswith("running_mean")]
    assert [torch.equal(short[name], long[name]) for name in means] == [frozen] * 3


def test_q_is_fitted_by_likelihood_alone_and_its_fit_moves_nothing_else():
    source, _ = next(PairedData(motifs(graphs=20)).batches(0))
    method = SLOGAN(GCN(6, width=8, readout="sum"), 2)
    joint = empirical_joint(source.y, 2)

    def reached(loss):
        method.zero_grad()
        loss.backward()
        return {name.split(".")[0] for name, weight in method.named_parameters() if weight.grad is not None}

    z, causal, spurious = method.split(source)
    assert reached(method.posterior_loss(spurious, joint)) == {"posterior"}
    expected = {"backbone", "head", "spurious", "label_critic", "embedding_critic"}
    assert reached(method.disentanglement(causal, spurious, z.detach(), joint)) == expected
    model, posterior = (optimizer.param_groups[0]["params"] for optimizer in method.configure_optimizers())
    assert (len(model) + 2, len(posterior)) == (len([*method.parameters()]), 2)


def test_the_swap_pairs_a_sources_causal_part_with_a_targets_spurious_part():
    method = SLOGAN(GCN(6, width=1, readout="sum"), 2)
    method.generator = torch.nn.Linear(2, 1, bias=False)
    torch.nn.init.ones_(method.generator.weight)  # G(c, s) = c + s.
    causal, spurious = torch.tensor([[1.0], [2.0], [3.0]]), torch.tensor([[10.0], [20.0], [50.0]])
    assert method.invariance(causal, spurious, causal + spurious, count=2) == (40**2 + 30**2) / 2


@pytest.mark.parametrize("readout", ["sum", "mean", "max"])
def test_every_readout_learns(fit, readout):
    folder, _ = fit(f"{TASK} backbone.readout={readout} method.warmup_epochs=15 method.lr=0.01")
    rows = read_csv(folder / "metrics.csv")
    assert float(rows[14]["loss/source"]) < float(rows[0]["loss/source"])
