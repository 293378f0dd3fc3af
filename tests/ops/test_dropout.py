import pytest
import torch

from gdalab.ops.dropout import relu_dropout_
from gdalab.ops.gradient import scale_gradient
from tests.helpers import assert_same_value_and_gradient


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_each_lane_of_a_draw_drops_at_the_rate_and_the_mean_is_kept(rate):
    out = relu_dropout_(torch.ones(100_000, 4), rate, training=True)
    assert (out == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.006)
    assert out.mean().item() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("shape", [(1, 1), (7, 3), (5, 8)])
def test_equals_relu_times_a_mask(shape):
    h = torch.randn(shape, dtype=torch.float64, requires_grad=True)

    def seeded(h):
        torch.manual_seed(1)
        return relu_dropout_(h.clone(), 0.25, training=True)

    kept = seeded(torch.ones(shape)) > 0
    assert_same_value_and_gradient(seeded(h), h.relu() * kept / 0.75, h)
    assert torch.autograd.gradcheck(seeded, h)


def test_evaluation_is_plain_relu():
    h = torch.randn(9, 4)
    assert torch.equal(relu_dropout_(h.clone(), 0.5, training=False), h.relu())


@pytest.mark.parametrize("factor", [-2.0, 0.0, 0.3, 1.0])
def test_scale_gradient(factor):
    h = torch.randn(5, requires_grad=True)
    assert_same_value_and_gradient(scale_gradient(h, factor) + h, (1 + factor) * h + (1 - factor) * h.detach(), h)
