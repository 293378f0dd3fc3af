import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gdalab.losses.nsd import amplitude_and_phase, nsd
from gdalab.ops import characteristic
from gdalab.ops.characteristic import characteristic_function
from tests.helpers import assert_same_value_and_gradient


def normal(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def psi(z, t):
    return torch.exp(1j * (z @ t.T)).mean(0)


@given(st.integers(1, 400), st.integers(1, 5), st.integers(1, 6), st.sampled_from([0, 10**6]))
def test_characteristic_function_equals_the_complex_mean(items, width, count, kept):
    z, t = normal(items, width), normal(count, width)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(characteristic, "CPU_CHUNK", 1)  # Several chunks, the last one short.
        patch.setattr(characteristic, "KEPT_PHASES", kept)
        assert_same_value_and_gradient(characteristic_function(z, t), torch.view_as_real(psi(z, t)).T, (z, t))


def test_gradcheck():
    assert torch.autograd.gradcheck(characteristic_function, (normal(6, 3), normal(4, 3)))
    assert torch.autograd.gradcheck(nsd, (normal(6, 3), normal(9, 3), normal(4, 3), 0.3))


def test_past_a_fixed_size_nothing_of_size_items_by_frequencies_is_kept():
    node = characteristic_function(normal(3000, 2), normal(1000, 2)).grad_fn
    assert [tensor.numel() for tensor in (*node.saved_tensors, *node.kept)] == [6000, 2000]


@given(st.integers(2, 30), st.integers(2, 30), st.floats(0.01, 0.99))
def test_nsd_equals_eq_8_with_angles(source_items, target_items, kappa):
    inputs = source, target, t = normal(source_items, 3), normal(target_items, 3), normal(5, 3)
    a, b = psi(source, t), psi(target, t)
    phase = 2 * a.abs() * b.abs() * (1 - torch.cos(a.angle() - b.angle()))
    expected = (kappa * (a.abs() - b.abs()) ** 2 + (1 - kappa) * phase).sqrt().mean()
    assert_same_value_and_gradient(nsd(source, target, t, kappa), expected, inputs)


def test_eq_7_equals_eq_6():
    source, target, t = normal(20, 3), normal(11, 3), normal(50, 3)
    amplitude, phase = amplitude_and_phase(*(characteristic_function(z, t) for z in (source, target)))
    torch.testing.assert_close(amplitude + phase, (psi(source, t) - psi(target, t)).abs() ** 2)


def test_a_translation_is_all_phase():
    z, t = normal(20, 3), normal(50, 3)
    assert nsd(z, z + 1, t, kappa=1.0) < 1e-12
    assert nsd(z, z + 1, t, kappa=0.0) > 0.1


@pytest.mark.parametrize("kappa", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("scale", [0.0, 1.0])
@pytest.mark.parametrize("gap", [0.0, 1e-6])
def test_equal_and_nearly_equal_sets_in_float32(kappa, scale, gap):
    z, t = (scale * torch.randn(40, 4)).requires_grad_(), torch.randn(16, 4, requires_grad=True)
    loss = nsd(z, z.detach() + gap, t, kappa)
    assert 0 <= loss <= 10 * gap
    assert all(grad.abs().max() < 10 for grad in torch.autograd.grad(loss, (z, t)))
