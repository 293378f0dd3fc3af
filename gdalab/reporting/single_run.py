"""The part of a report that looks inside one run."""

from pathlib import Path

from gdalab.errors import GdalabError
from gdalab.finished import Run
from gdalab.reporting.plotting import Plot, panels
from gdalab.reporting.run_figures import RunFigures
from gdalab.reporting.sweep_figures import read_metrics


def single_run_figures(folder: Path) -> tuple[list[Plot], list[str]]:
    """The figures, and notes on the run and on what could not be drawn."""
    run = Run(folder)
    plots, notes = [training(run)], list(run.result["notes"])
    try:
        pair = run.reload_pair()
    except GdalabError as error:
        return plots, [*notes, f"The domains cannot be shown: {error}."]
    return [*plots, *RunFigures(run.method, pair).all()], notes


def training(run: Run) -> Plot:
    metrics = read_metrics(run.folder)
    groups = {"loss/": "Loss terms", "selection/": "Label-free scores", "target/": "Target accuracy"}
    groups = {prefix: title for prefix, title in groups.items() if any(name.startswith(prefix) for name in metrics)}
    with panels(len(groups), 3.2) as (figure, axes):
        for ax, (prefix, title) in zip(axes, groups.items(), strict=True):
            for name, curve in metrics.items():
                if name.startswith(prefix):
                    ax.plot(list(curve), list(curve.values()), linewidth=1.2, label=name.removeprefix(prefix))
            ax.axvline(run.result["selected"]["epoch"], color="black", linestyle=":", linewidth=1)
            ax.set(title=title, xlabel="epoch")
            if prefix != "target/":
                ax.legend(ncols=2)
    return Plot("Training", f"The dotted line is the epoch that {run.result['selection']} selects.", figure)
