import csv
from importlib.resources import files

import pytest
import torch

from gdalab.config.compose import compose
from gdalab.config.settings import resolve
from gdalab.data.catalogue import PAIRS
from gdalab.errors import GdalabError


def settings(words):
    return resolve(compose(words.split()))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("method=adalgin", "unknown method adalgin; choose from a2gnn, adagcn, adalign, "),
        ("backbone=gnn", "choose from custom, gat, gcn, gin, mlp, prop, sage"),
        ("data=cora", "choose from airport, blog"),
        ("data=airport", "needs a pair; choose from U_B, U_E"),
        ("data=airport pair=U_X", "choose from .*U_E"),
        ("data=airport pair=A_C", "no pair A_C; choose from U_B.*belongs to data=citation"),
        ("pair=B1_B2", "data=blog or data=blog_clean"),
        ("method.lrr=1", "unknown key method.lrr; choose from .*method.lr,"),
        ("epochs=3", "unknown key epochs; choose from .*seed"),
        ("method.kappa=2", "method.kappa=2: .* less than or equal to 1"),
        ("method.lr=fast", "method.lr=fast: .* number"),
        ("method.epochs=0", "method.epochs=0: .* greater than or equal to 1"),
        ("method.sampler=best", "'mixture', 'direct', 'random', 'low' or 'high'"),
        ("backbone.dropout=1", "backbone.dropout=1: .* less than 1"),
        ("backbone=gat backbone.heads=3", "must divide"),
        ("+method.colour=red", "method.colour=red: unexpected"),
        ("data.homophily=1.5", "data.homophily=1.5"),
        ("method=slogan", "slogan is for graph-level data"),
        ("backbone.readout=sum", "does not fit node-level data"),
        ("data=motifs backbone.readout=median", "'sum', 'mean' or 'max'"),
        ("pair=N0_N1 data.split=size", "'density', 'mean_degree', 'edges' or 'nodes'"),
        ("data=tu pair=D0_D1", "data.name is needed"),
        ("data=tu pair=D0_D1 data.name=../x", "data.name=../x"),
        ("data=files", "data.source is needed"),
        ("method=custom method._target_=os.system", "must be a subclass of gdalab.methods.Method"),
        ("method=custom method._target_=nowhere.Thing", "cannot import"),
        ("seed=abc", "seed=abc: .* integer"),
        ("seed=0,1", "add -m"),
        ("seed", "write key=value"),
        ("selection=oracle", "choose from last, entropy, infomax"),
        ("selection=source_val data.source_val=0", "needs held-out source labels"),
        ("data.source_val=1", "data.source_val=1: .* less than 1"),
        ("accelerator=tpu", "choose from auto, cpu, gpu"),
        ("accelerator=gpu", "no CUDA GPU; choose from auto, cpu"),
        ("pair=ES_FR tuning=paper", "no preset for adalign on twitch ES_FR"),
        ("method=source_only pair=U_E tuning=paper", "this method has none"),
    ],
)
def test_a_mistake_gets_one_line_before_anything_is_written(fit, tmp_path, monkeypatch, words, message):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(GdalabError, match=message) as caught:
        fit(f"{words} output_dir={tmp_path}")
    assert "\n" not in str(caught.value)
    assert not list(tmp_path.iterdir())


def test_a_pair_implies_its_data():
    assert [settings(f"pair={pair}")["data"]["family"] for pair in ("U_E", "D_A", "PT_RU")] == [
        "airport",
        "citation",
        "twitch",
    ]


def test_every_preset_reaches_the_settings():
    presets = list(csv.DictReader((files("gdalab.conf") / "tuning/adalign.csv").read_text().splitlines()))
    assert len(presets) == 16
    for preset in presets:
        resolved = settings(f"data={preset.pop('data')} pair={preset.pop('pair')} tuning=paper")
        assert {key: str(resolved[key.split(".")[0]][key.split(".")[1]]) for key in preset} == preset


def test_the_command_line_outranks_a_preset_which_also_fits_other_backbones():
    resolved = settings("pair=A_C tuning=paper method.epochs=20 backbone=gat")
    assert (resolved["method"]["epochs"], resolved["method"]["align_weight"]) == (20, 0.6)
    assert "source_hops" not in resolved["backbone"]


def test_defaults_do_not_depend_on_the_pair():
    first, second = (settings(f"pair={pair}") for pair in PAIRS["airport"][::3])
    assert all(first[section] == second[section] for section in ("method", "backbone", "selection"))
