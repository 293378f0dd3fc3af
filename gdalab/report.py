"""`python -m gdalab.report DIR`: one page, and its tables as Markdown, CSV and LaTeX."""

import argparse
from pathlib import Path

from gdalab.console import command_line


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gdalab.report", description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+", help="a folder of runs, one run, or a compact runs.json")
    parser.add_argument("--output", type=Path, help="the folder to write to (default: that of the first RUNS)")
    arguments = parser.parse_args()
    from gdalab.reporting.page import write_report
    from gdalab.reporting.records import read_records

    with command_line():
        records = [record for path in arguments.runs for record in read_records(path)]
        first = arguments.runs[0]
        print(write_report(records, arguments.output or (first if first.is_dir() else first.parent)))


if __name__ == "__main__":
    main()
