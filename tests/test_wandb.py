"""The real client, offline."""

import json
import os
import struct

import pytest
from wandb.proto.wandb_internal_pb2 import Record

from gdalab.reporting import workspace
from tests.helpers import TINY, TINY_SET, command

BLOCK, HEADER = 32768, 7


def records(path):
    """A .wandb file is a LevelDB log of protocol buffers."""
    data, at, pending = path.read_bytes(), HEADER, b""
    while at + HEADER <= len(data):
        _, size, part = struct.unpack_from("<IHB", data, at)
        pending += data[at + HEADER : at + HEADER + size]
        at += HEADER + size
        at += left if (left := -at % BLOCK) < HEADER else 0
        if part in (1, 4):  # A whole record, or its last part.
            yield Record.FromString(pending)
            pending = b""


def read(path):
    listed = list(records(path))
    run = next(record.run for record in listed if record.HasField("run"))
    rows = [
        {item.key or item.nested_key[0]: json.loads(item.value_json) for item in record.history.item}
        for record in listed
        if record.HasField("history")
    ]
    config = {item.key: json.loads(item.value_json) for item in run.config.update}
    status = next(record.exit.exit_code for record in listed if record.HasField("exit"))
    result = path.parents[2] / "result.json"
    return {"group": run.run_group, "config": config, "rows": rows, "status": status, "result": result}


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    """Sweeps with no login and no WANDB_MODE. Any upload would go to a closed port on loopback."""
    folder = tmp_path_factory.mktemp("wandb")
    environment = {name: value for name, value in os.environ.items() if name not in ("WANDB_MODE", "WANDB_API_KEY")}
    environment |= {"NETRC": str(folder / "none"), "WANDB_BASE_URL": "http://127.0.0.1:9"}
    sweeps = [f"{TINY} seed=0,1 method.lr=0.01,1e30", f"method=slogan {TINY_SET} method.warmup_epochs=2"]
    printed = [command("-m", "logger=wandb", *words.split(), cwd=folder, env=environment, input="") for words in sweeps]
    assert [done.returncode for done in printed] == [1, 0], printed
    assert "wandb sync" in printed[1].stderr
    assert "wandb login" in command("me", module="gdalab.dashboard", env=environment).stderr
    return [read(path) for path in folder.glob("outputs/*/wandb/offline-*/*.wandb")]


def test_runs_and_panels(logged):
    assert sorted(run["status"] for run in logged) == [0, 0, 0, 1, 1]
    assert len({run["group"] for run in logged}) == 3
    for run in (run for run in logged if run["status"] == 0):
        result = json.loads(run["result"].read_text())
        assert (run["config"]["seed"], run["config"]["method.name"]) == (result["seed"], result["method"])
        epochs, closing = run["rows"], run["rows"][-1]
        assert [row["epoch"] for row in epochs] == list(range(1, result["last"]["epoch"] + 1))
        assert all(closing[f"{name}/accuracy"] == result[name]["accuracy"] for name in ("selected", "last", "oracle"))

    keys = {key for run in logged for row in run["rows"] for key in row}
    for panel in (panel for section in workspace.sections() for panel in section.panels):
        shown = [key for name in ("metrics", "y", "media_keys") for key in getattr(panel, name, [])]
        assert shown
        assert {*shown, getattr(panel, "x", "epoch")} <= keys


def test_the_dashboard_is_created_once_and_then_updated(monkeypatch, tmp_path):
    monkeypatch.setenv("GDALAB_CACHE", str(tmp_path))
    views, url = [], "http://127.0.0.1/me/gdalab?nw=1"
    view_class = workspace.workspaces.Workspace
    monkeypatch.setattr(view_class, "save", lambda view: views.append(view) or view)
    monkeypatch.setattr(view_class, "url", url)
    monkeypatch.setattr(view_class, "from_url", lambda given: {url: views[0]}[given])
    assert [workspace.save("me", "gdalab") for _ in range(2)] == [url, url]
    assert views[0] is views[1]
    assert "selection/infomax" in views[0]._to_model().model_dump_json()
