"""What the commands print, and how they fail."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gdalab.config.compose import one_line_errors
from gdalab.errors import GdalabError


@contextmanager
def command_line() -> Iterator[None]:
    """End on a fault of the user's, or of their disk, with one line and status 1."""
    try:
        with one_line_errors():
            yield
    except (GdalabError, OSError) as error:
        sys.exit(f"error: {error}")


def summary(folder: Path, result: dict[str, Any]) -> str:
    task = " ".join(filter(None, [result["data"], result["pair"]]))
    lines = [
        f"{result['method']} ({result['backbone']}) on {task}, seed {result['seed']}, "
        f"tuning={result['tuning']}: {result['fit_seconds']:.1f} s",
        f"  {'':10}epoch  accuracy  macro-F1",
    ]
    remarks = {
        "selected": f"  by {result['selection']}, without target labels",
        "oracle": "  by target labels",
    }
    for name in ("selected", "last", "oracle"):
        score = result[name]
        cells = f"{score['epoch'] or '-':>5}{percent(score['accuracy']):>10}{percent(score['macro_f1']):>10}"
        lines.append(f"  {name:10}{cells}{remarks.get(name, '')}")
    return "\n".join([*lines, *(f"  {note}" for note in result["notes"]), f"  {folder}"])


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.2f}"
