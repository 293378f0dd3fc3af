import json
import os
import runpy
from pathlib import Path

import hydra
import numpy as np
import pytest
import torch

import gdalab
from gdalab.data.download import fetch
from gdalab.errors import GdalabError
from tests.files.samples import EDGES, NODES, SET
from tests.helpers import TINY, assert_same_run, command, needs, read_csv

EXAMPLES = Path(__file__).parents[2] / "examples"
BRIEF = {"method.epochs": 3, "progress": False}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_commands_and_the_api_agree_and_keep_the_users_text(folder, tmp_path):
    path = folder().rename(tmp_path / "données (1), new")
    done = command("data=files", f"data.source={path}", f"data.target={path}", "method.epochs=3", "output_dir=cli")
    assert done.returncode == 0, done.stderr
    trained = gdalab.Run("cli").folder
    rows = read_csv(trained / "predictions.csv")
    assert [row["id"] for row in rows] == ["007", "7", "a,b", "Zoë", "lone"]
    assert list(rows[0]) == ["id", "label", "p_01", "p_=1+1", "p_NA"]
    assert_same_run(trained, gdalab.fit(path, path, settings=BRIEF).folder)

    words = ["run=cli", f"input={path}", "output=new/labels.csv", "embeddings=z.npz"]
    done = command(*words, module="gdalab.predict")
    assert done.returncode == 0, done.stderr
    assert Path("new/labels.csv").read_bytes() == (trained / "predictions.csv").read_bytes()
    with np.load("z.npz") as saved:
        assert (saved["ids"][0], saved["embeddings"].shape) == ("007", (5, 128))
    assert "labels.csv exists" in command(*words, module="gdalab.predict").stderr


def test_new_data_gets_the_stored_scales_and_vocabulary(folder):
    run = gdalab.fit(folder(), folder(), backbone="mlp", settings=BRIEF)
    newer = folder("colour,extra,id,size\nblue,1,x,2000.25\npink,2,y,-3\n", "source,target,weight\nx,y,1\n")
    torch.testing.assert_close(run.predict(newer).probabilities, run.predict().probabilities[[1, 3]])
    assert list(run.labels.values()) == run.predict().labels


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"nodes": NODES.replace("size", "mass")}, "no numeric column size"),
        ({"nodes": "id,size,colour\n7,1,2\n", "edges": "source,target,weight"}, "knows none of its values"),
        (SET, "graph-level data; the run is node-level"),
    ],
)
def test_new_data_that_does_not_fit(folder, tables, message):
    run = gdalab.fit(folder(), folder(), settings=BRIEF)
    with pytest.raises(GdalabError, match=message):
        run.predict(folder(**tables))


@pytest.mark.parametrize("method", ["slogan", "adalign"])
def test_a_set_of_graphs_gets_the_graph_level_defaults(folder, method):
    run = gdalab.fit(
        folder(**SET), folder(SET["nodes"], SET["edges"]), method, settings=BRIEF | {"method.warmup_epochs": 2}
    )
    assert list(run.labels) == ["g2", "g1", "g3"]
    assert (run.result["settings"]["backbone"]["readout"], run.result["selected"]["accuracy"]) == ("sum", None)


def test_a_class_that_only_the_target_has_shapes_nothing(folder):
    plain, odd = (gdalab.fit(folder(), folder(nodes), settings=BRIEF) for nodes in (NODES, NODES.replace("01", "new")))
    assert_same_run(plain.folder, odd.folder)
    assert (odd.result["unseen_classes"], odd.result["ceiling"]) == (["new"], 0.75)


def test_changed_input_gets_a_new_run(folder):
    path = folder()
    first = gdalab.fit(path, path, settings=BRIEF)
    (path / "edges.csv").write_text(EDGES + "lone,7,1\n", encoding="utf-8")
    assert gdalab.fit(path, path, settings=BRIEF).folder != first.folder
    with pytest.raises(GdalabError, match="holds 2 runs"):
        gdalab.Run("outputs")


@needs("citation")
def test_a_benchmark_run_labels_a_file(fit):
    folder, _ = fit("pair=C_D method.epochs=2 backbone.width=8")
    gdalab.Run(folder).predict(fetch("citation/dblpv7.mat")).save("again.csv")
    assert Path("again.csv").read_bytes() == (folder / "predictions.csv").read_bytes()


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_a_checkpoint_is_not_unpickled_and_a_newer_format_is_refused(fit):
    folder, result = fit(TINY)
    torch.save({"format": 1, "state_dict": Trap()}, folder / "selected.ckpt")
    with pytest.raises(GdalabError, match="more than tensors"):
        gdalab.Run(folder).predict()
    assert not Path("unpickled").exists()
    (folder / "result.json").write_text(json.dumps(result | {"format": 99}))
    with pytest.raises(GdalabError, match="format 99"):
        gdalab.Run(folder)


def test_the_api_names_a_wrong_key_and_works_inside_a_hydra_application(folder, tmp_path):
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        with pytest.raises(GdalabError, match=r"unknown key method\.epoch; choose from"):
            gdalab.fit(folder(), folder(), settings={"method.epoch": 3})
        assert hydra.compose(overrides=["+a=1"]).a == 1


def test_the_quickstart_example():
    names = runpy.run_path(EXAMPLES / "quickstart.py")
    assert names["predictions"].labels == list(names["run"].labels.values())


def test_the_own_trainer_example():
    names = runpy.run_path(EXAMPLES / "own_trainer.py")
    logits, _ = names["method"].eval().infer(names["data"].target)
    torch.testing.assert_close(logits.softmax(1), names["evaluator"].probabilities)
    assert "loss/swap" in read_csv(next(Path("lightning_logs").glob("*/metrics.csv")))[0]


def test_the_plugin_example(fit, folder, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    import plugin

    words = plugin.__doc__.partition("gdalab.run")[2].replace("\\", "")
    trained, result = fit(f"{words} {TINY}")
    assert (result["method"], result["backbone"]) == ("meanmatching", "chebyshev")
    assert float(read_csv(trained / "metrics.csv")[0]["loss/gap"]) > 0
    settings = BRIEF | {"method.weight": 0.1}
    run = gdalab.fit(folder(**SET), folder(**SET), plugin.MeanMatching, plugin.Chebyshev, settings)
    assert gdalab.Run(run.folder).method.weight == 0.1
