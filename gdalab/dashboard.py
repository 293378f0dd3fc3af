"""`python -m gdalab.dashboard ENTITY`: create or update the saved W&B view of a project."""

import argparse

from gdalab.console import command_line
from gdalab.errors import GdalabError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gdalab.dashboard", description=__doc__)
    parser.add_argument("entity", help="your W&B user or team")
    parser.add_argument("--project", default="gdalab")
    parser.add_argument("--url", help="a view to update, if it was saved from another machine")
    arguments = parser.parse_args()
    with command_line():
        from gdalab.reporting.login import logged_in

        if not logged_in():
            raise GdalabError("a dashboard lives on the W&B server: run `wandb login` first")
        from gdalab.reporting.workspace import save

        print(save(arguments.entity, arguments.project, arguments.url))


if __name__ == "__main__":
    main()
