"""What all figures share. No pyplot: a figure is an object, and needs no display."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

COLOURS = ["#2563eb", "#ea580c", "#059669", "#9333ea", "#dc2626", "#0891b2", "#a16207", "#db2777", "#4b5563", "#65a30d"]
STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.wspace": 0.07,
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,  # A class may be named $x$.
}


@dataclass
class Plot:
    title: str
    note: str
    figure: Figure

    def image(self, kind: str) -> bytes:
        with matplotlib.rc_context(STYLE):
            self.figure.savefig(buffer := io.BytesIO(), format=kind, dpi=130)
        return buffer.getvalue()

    @property
    def uri(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.image("svg")).decode()


@contextmanager
def panels(count: int, height: float = 3.0) -> Iterator[tuple[Figure, Any]]:
    """A figure with `count` axes side by side."""
    with matplotlib.rc_context(STYLE):
        figure = Figure((min(12, 5.5 * count), height), layout="constrained")
        yield figure, figure.subplots(1, count, squeeze=False)[0]


def shorten(label: str, length: int = 48) -> str:
    return label if len(label) <= length else label[: length - 1] + "…"
