"""Every term of every baseline must reach the weights that predict."""

from dataclasses import replace

import pytest
import torch

from gdalab.data.features import map_values
from tests.helpers import load, task_name, tasks, weights

# For each method, settings that each switch off one term.
SWITCHES = {
    "a2gnn-node": "align_weight",
    "adagcn-node": "align_weight",
    "coco-graph": "branch_weight domain_weight",
    "dane-node": "align_weight",
    "dann-graph": "align_weight",
    "daregram-graph": "angle_weight scale_weight",
    "dgsda-node": "align_weight filter_weight entropy_weight",
    "gaa-node": "attention_weight align_weight entropy_weight",
    "grade-node": "align_weight",
    "graphalign-node": "align_weight propagation_weight",
    "hgda-node": "align_weight target_weight",
    "infograph-graph": "cross_weight",
    "meanteacher-graph": "consistency_weight",
    "mtdf-graph": "source_fusion target_fusion motif_weight teacher_weight",
    "sagda-node": "max_reversal entropy_weight",
    "strurw-node": "mix",
    "tdss-node": "align_weight smooth_weight",
    "toalign-graph": "align_weight",
    "udagcn-node": "max_reversal entropy_weight",
}
TASKS = {task_name(task): f"{task} selection=last" for task in tasks()}


def encoder(fit, words, pair):
    state = weights(fit(words, pair)[0])
    return torch.cat([value.flatten() for name, value in state.items() if name.startswith("backbone.layers")])


@pytest.mark.parametrize("name", SWITCHES)
def test_switching_off_a_term_changes_the_encoder(fit, name):
    # GraphAlign's features are first trained in its eleventh step.
    task = TASKS[name] + " method.warmup_epochs=14" * (name == "graphalign-node")
    pair = load(task)
    full = encoder(fit, task, pair)
    for switch in SWITCHES[name].split():
        assert not torch.equal(full, encoder(fit, f"{task} method.{switch}=0.0", pair)), switch


@pytest.mark.parametrize("name", ["pairalign-node", "dane-node"])
def test_the_target_changes_the_encoder(fit, name):
    task = TASKS[name] + " method.align_weight=0.0" * (name == "dane-node")
    pair = load(task)
    shifted = replace(pair, target=replace(pair.target, x=map_values(pair.target.x, torch.neg)))
    assert not torch.equal(encoder(fit, task, pair), encoder(fit, task, shifted))
