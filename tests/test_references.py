"""The benchmarks' plain PyG versions must compute what gdalab computes, or their ratios mean nothing."""

from itertools import islice

import pytest
import torch
from torch_geometric.data import Batch

from benchmarks import pyg_adalign, pyg_slogan
from gdalab.backbones import GCN, Prop
from gdalab.config.compose import compose
from gdalab.config.settings import build, resolve
from gdalab.data.csbm import csbm
from gdalab.data.module import PairedData
from gdalab.data.motifs import motifs
from gdalab.methods import ADAlign


def test_adalign_reference_has_the_same_loss_and_gradients():
    data = PairedData(csbm(nodes=50, target_nodes=30, features=5))
    method = ADAlign(Prop(5, source_hops=1, target_hops=3, width=8), 3, align_weight=0.4, kappa=0.3)
    reference = pyg_adalign.Model(5, 8, 3, dropout=0)
    reference.layers.load_state_dict(method.backbone.layers.state_dict())
    reference.head.load_state_dict(method.head.state_dict())

    torch.manual_seed(1)
    method.loss(data.source, data.target).backward()
    torch.manual_seed(1)
    graphs = pyg_adalign.as_data(data.source, 1), pyg_adalign.as_data(data.target, 3)
    entropy, align = reference.losses(*graphs, method.sampler(method.device), 0.3)

    torch.testing.assert_close(
        method.tracked(), {"loss/source": entropy.item(), "loss/align": align.item()}, rtol=1e-4, atol=0
    )
    expected = torch.autograd.grad(entropy + 0.4 * align, [*reference.parameters()], retain_graph=True)
    expected += torch.autograd.grad(align, [*method.sampler.parameters()])  # Not scaled by lambda.
    torch.testing.assert_close([parameter.grad for parameter in method.parameters()], expected)


def test_slogan_reference_has_the_same_encoder():
    graphs, index = motifs(graphs=20).source, torch.tensor([7, 2, 11])
    ours, reference = GCN(6, width=8, batch_norm=True, readout="sum"), pyg_slogan.Encoder(6, 8)
    for layer, conv in zip(ours.layers, reference.layers, strict=True):
        conv.load_state_dict({"lin.weight": layer.weight.T, "bias": layer.bias})
    listed = pyg_slogan.as_list(graphs)
    [batch] = pyg_slogan.batches([Batch.from_data_list([listed[i] for i in index])])
    torch.testing.assert_close(ours(graphs.take(index)), reference(batch), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("reference", "words"),
    [
        (pyg_adalign, "method=adalign data=csbm data.nodes=200"),
        (pyg_slogan, "method=slogan data=motifs data.graphs=200 loader.batch_size=16 method.warmup_epochs=6"),
    ],
)
def test_a_reference_loop_learns(reference, words):
    torch.manual_seed(0)
    settings = resolve(compose(words.split()))
    pair = build(settings, "data")
    assert max(islice(reference.epochs(pair, settings), 8)) > 1 / len(pair.classes) + 0.1
