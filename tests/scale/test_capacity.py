import re

import pytest
import torch
from torch_geometric import typing as installed

from gdalab import capacity
from gdalab.errors import GdalabError
from gdalab.ops.characteristic import characteristic_function
from tests.helpers import TINY, TINY_SET, read_csv


def test_a_run_too_large_for_memory_names_settings_that_fit(fit, monkeypatch, tmp_path):
    monkeypatch.setattr(capacity, "free_bytes", lambda gpu: 2 * 10**6)
    with pytest.raises(GdalabError, match=r"2,000 nodes at once .* use loader=neighbor or backbone\.width") as refusal:
        fit(f"output_dir={tmp_path}")
    assert not [*tmp_path.iterdir()]
    assert fit(f"method.epochs=1 {re.search(r'backbone.width=[0-9]+', str(refusal.value))[0]}")[1]["selected"]
    with pytest.raises(GdalabError, match=r"free: use backbone\.width"):
        fit("method=udagcn")


def test_the_width_named_for_auto_fits_although_its_features_are_narrower(fit, monkeypatch):
    monkeypatch.setattr(capacity, "free_bytes", lambda gpu: 10**6)
    with pytest.raises(GdalabError, match=r"free: use backbone\.width") as refusal:
        fit("method=auto")
    assert fit(f"method=auto {str(refusal.value).split()[-1]}")[1]["selected"]["accuracy"] > 0.5


def test_without_pyg_lib_the_error_gives_the_command(fit, monkeypatch):
    monkeypatch.setattr(installed, "WITH_PYG_LIB", False)
    with pytest.raises(GdalabError, match="make neighbor-env"):
        fit(f"{TINY} loader=neighbor")


@pytest.mark.parametrize("task", [TINY, f"method=slogan {TINY_SET} method.warmup_epochs=2"])
def test_bfloat16_follows_float32_closely(fit, task):
    full, half = (read_csv(fit(f"{task} precision={bits}")[0] / "metrics.csv") for bits in (32, "bf16"))
    assert half != full
    assert float(half[-1]["loss/source"]) == pytest.approx(float(full[-1]["loss/source"]), rel=0.03)


def test_phases_stay_in_float32():
    z, frequencies = torch.randn(50, 8).bfloat16(), 10 * torch.randn(4, 8)
    with torch.autocast("cpu", torch.bfloat16):
        mixed = characteristic_function(z, frequencies)
    assert torch.equal(mixed, characteristic_function(z.float(), frequencies))
