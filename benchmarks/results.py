"""`python -m benchmarks.results`: rewrite the tables of docs/results.md from results/runs.json."""

from pathlib import Path

from gdalab.reporting.records import read_records
from gdalab.reporting.studies import organise
from gdalab.reporting.table import markdown_text
from gdalab.reporting.tables import study_tables

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/results.md"
MARKER = "<!-- `make results` writes everything below. -->\n"
SHOWN = ("summary", "selected-accuracy", "oracle-accuracy", "gain", "regret")


def page():
    parts = [PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER]
    for study in organise(read_records(ROOT / "results/runs.json")):
        parts.append(f"## {markdown_text(study.title)}\n")
        parts += [
            f"**{table.title}.** {table.note}\n\n{table.markdown()}"
            for table in study_tables(study)
            if table.name in SHOWN
        ]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
