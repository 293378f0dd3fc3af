import io
import warnings

import numpy as np

from gdalab.errors import GdalabError


def read_rows(content: bytes, name: str, kind: type) -> np.ndarray:
    """Comma-separated numbers without a header, as [rows, columns]."""
    try:
        with warnings.catch_warnings(action="ignore"):  # An empty file is no fault.
            return np.loadtxt(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig"), kind, delimiter=",", ndmin=2)
    except ValueError as error:
        raise GdalabError(f"{name}: {error}") from error
