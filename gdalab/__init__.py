"""Unsupervised graph domain adaptation. Start with `gdalab.fit`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gdalab.api import fit, make_method
    from gdalab.data.files import load_pair
    from gdalab.finished import Run

__all__ = ["Run", "fit", "load_pair", "make_method"]
__version__ = "0.2.0"

_HOMES = {"Run": "gdalab.finished", "fit": "gdalab.api", "make_method": "gdalab.api", "load_pair": "gdalab.data.files"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` need not wait for torch."""
    if name not in _HOMES:
        raise AttributeError(f"module 'gdalab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
