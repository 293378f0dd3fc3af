"""Writing report.html and its tables."""

import re
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader

from gdalab import __version__
from gdalab.reporting.plotting import Plot
from gdalab.reporting.records import Record, write_compact
from gdalab.reporting.studies import Study, organise
from gdalab.reporting.sweep_figures import study_figures
from gdalab.reporting.table import Table
from gdalab.reporting.tables import study_tables
from gdalab.startup import importing_torch

# The page opens with these; the others unfold.
LEADING_TABLES = ("summary", "selected-accuracy", "gain", "regret")


@dataclass
class Section:
    slug: str
    study: Study
    tables: list[Table]
    plots: list[Plot]
    notes: list[str]


def write_report(records: list[Record], folder: Path) -> Path:
    """Write report.html, and report-tables/ with each table in three formats and the runs in one compact file."""
    only = records[0].folder if len(records) == 1 and not records[0].failed else None
    sections: list[Section] = []
    for study in organise(records):
        slug = re.sub(r"\W", "_", study.data["data.family"])
        twins = sum(section.study.data["data.family"] == study.data["data.family"] for section in sections)
        plots, notes = _inside(only) if only else (study_figures(study), [])
        sections.append(Section(f"{slug}-{twins + 1}" if twins else slug, study, study_tables(study), plots, notes))

    exports = folder / "report-tables"
    exports.mkdir(parents=True, exist_ok=True)
    write_compact(exports / "runs.json", records)
    for section in sections:
        for table in section.tables:
            for suffix, text in {"md": table.markdown(), "csv": table.csv(), "tex": table.latex()}.items():
                (exports / f"{section.slug}-{table.name}.{suffix}").write_text(text, encoding="utf-8")

    environment = Environment(loader=PackageLoader("gdalab.reporting", ""), autoescape=True, trim_blocks=True)
    page = environment.get_template("page.html").render(
        sections=sections,
        leading=("summary", "regret") if only else LEADING_TABLES,
        single=bool(only),
        finished=sum(len(variant.records) for section in sections for variant in section.study.variants),
        failed=sum(len(variant.failures) for section in sections for variant in section.study.variants),
        version=__version__,
    )
    (folder / "report.html").write_text(page, encoding="utf-8")
    return folder / "report.html"


def _inside(run: Path) -> tuple[list[Plot], list[str]]:
    with importing_torch():
        from gdalab.reporting.single_run import single_run_figures

    return single_run_figures(run)
