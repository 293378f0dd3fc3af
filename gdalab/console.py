"""What the commands print, and how they fail."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString

from gdalab.config.compose import one_line_errors
from gdalab.errors import GdalabError

# Hydra's grammar would refuse spaces, brackets and accents in these values unless they were quoted twice.
PATH_KEYS = ("data.source", "data.target", "output_dir", "run", "input", "output", "embeddings")


def launch(job: Callable[[], Any]) -> None:
    """Call a `hydra.main` function."""
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Makes Hydra raise its errors, so that they can be reworded.
    sweeping = bool({"-m", "--multirun"} & set(sys.argv))
    sys.argv[1:] = [_quoted(word, sweeping) for word in sys.argv[1:]]
    with command_line():
        job()


def _quoted(word: str, sweeping: bool) -> str:
    key, _, value = word.partition("=")
    if key not in PATH_KEYS or value in ("", "null") or value[0] in "'\"" or (sweeping and "," in value):
        return word
    return f"{key}={QuotedString(value, Quote.single).with_quotes()}"


@contextmanager
def command_line() -> Iterator[None]:
    """End on a fault of the user's, or of their disk, with one line and status 1."""
    try:
        with one_line_errors():
            yield
    except (GdalabError, OSError) as error:
        sys.exit(f"error: {' '.join(str(error).splitlines())}")
    except KeyboardInterrupt:
        print("Interrupted. The same command carries on from the last checkpoint.", file=sys.stderr)
        sys.exit(130)


def summary(folder: Path, result: dict[str, Any]) -> str:
    task = " ".join(filter(None, [result["data"], result["pair"]]))
    basis = result["settings"]["method"].get("basis")
    lines = [
        f"{result['method']} ({result['backbone']}{f', {basis}' if basis else ''}) on {task}, seed {result['seed']}, "
        f"tuning={result['tuning']}: {result['fit_seconds']:.1f} s",
        f"  {'':10}epoch  accuracy  macro-F1",
    ]
    remarks = {"selected": f"  by {result['selection']}, without target labels", "oracle": "  by target labels"}
    for name in filter(result.get, ("selected", "last", "oracle", "warmup")):
        score = result[name]
        cells = f"{score['epoch'] or '-':>5}{percent(score['accuracy']):>10}{percent(score['macro_f1']):>10}"
        lines.append(f"  {name:10}{cells}{remarks.get(name, '')}")
    for name, subset in result["selected"].get("subsets", {}).items():
        lines.append(
            f"  Selected, on the {subset['items']} items {name.replace('_', ' ')}: {percent(subset['accuracy'])}"
        )
    if unseen := result["unseen_classes"]:
        lines.append(
            f"  The source lacks the classes {', '.join(unseen)}: the ceiling is {percent(result['ceiling'])}."
        )
    return "\n".join([*lines, *(f"  {note}" for note in result["notes"]), f"  {folder}"])


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.2f}"
