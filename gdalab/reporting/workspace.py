"""The saved W&B dashboard."""

import json

import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces

from gdalab.atomic import atomic
from gdalab.data.download import cache_folder

NAME = "gdalab"
CURVES = {
    "Training": ["loss/total", "loss/source", "target/accuracy"],
    "Label-free scores": ["selection/infomax", "selection/entropy", "selection/bnm"],
    "ADAlign": ["loss/align"],
    "SLOGAN": [
        *(f"loss/{term}" for term in ("target", "disentangle", "posterior", "reconstruct", "swap")),
        *(f"information/{term}" for term in ("causal_label", "spurious_label", "spurious_embedding")),
        *("confident/0", "confident/1", "cross_covariance"),
    ],
}
FIGURES = ["Degrees and classes", "Divergence by component", "Embeddings", "Confusion matrix"]
FIGURES += ["Learned frequencies", "Causal part", "Spurious part"]


def sections() -> list[workspaces.Section]:
    results = [f"{choice}/accuracy" for choice in ("selected", "last", "oracle")]
    contents: dict[str, list] = {
        "Results": [panels.BarPlot(title=key, metrics=[key]) for key in results],
        **{name: [panels.LinePlot(title=key, x="epoch", y=[key]) for key in keys] for name, keys in CURVES.items()},
        "Figures": [panels.MediaBrowser(media_keys=[f"figures/{title}"]) for title in FIGURES],
    }
    return [workspaces.Section(name=name, panels=shown, is_open=True) for name, shown in contents.items()]


def save(entity: str, project: str, url: str | None = None) -> str:
    """Update the view at `url`, or the one that this machine saved before, or else create one. Returns its URL."""
    memory = cache_folder() / "dashboards.json"
    saved = json.loads(memory.read_bytes()) if memory.exists() else {}
    key = f"{entity}/{project}"
    url = url or saved.get(key)
    view = workspaces.Workspace.from_url(url) if url else workspaces.Workspace(entity, project, name=NAME)
    view.sections = sections()
    view.runset_settings.groupby = [workspaces.Metric("Group")]
    saved[key] = view.save().url
    memory.parent.mkdir(parents=True, exist_ok=True)
    with atomic(memory) as scratch:
        scratch.write_text(json.dumps(saved, indent=1))
    return saved[key]
