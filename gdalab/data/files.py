"""A pair from a user's own files or objects."""

from dataclasses import replace
from typing import Any

from gdalab.data.pair import DomainPair
from gdalab.data.preprocessing import Preprocessing
from gdalab.data.readers import Input, read
from gdalab.data.readers.options import ReadOptions


def load_pair(source: Input, target: Input, **options: Any) -> DomainPair:
    """All of the source is trained on, and all of the target adapted to. `options` are `ReadOptions`."""
    reading = ReadOptions(**options)
    first, source_checksums = read(source, "source", reading)
    second, target_checksums = read(target, "target", reading)
    preprocessing = Preprocessing.fit(first, second, directed=reading.directed)
    pair = DomainPair.from_records(first, second, preprocessing)
    return replace(pair, checksums=source_checksums | target_checksums)
