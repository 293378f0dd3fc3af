import pytest

from gdalab import load_pair
from tests.files.samples import EDGES, NODES


@pytest.fixture
def folder(tmp_path_factory):
    """Write tables, given as text or bytes, to a new folder."""

    def write(nodes=NODES, edges=EDGES, **others):
        path = tmp_path_factory.mktemp("input")
        for name, content in {"nodes": nodes, "edges": edges, **others}.items():
            (path / f"{name}.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def load(folder):
    """The pair of a folder with itself."""

    def load(options=None, **tables):
        path = folder(**tables)
        return load_pair(path, path, **options or {})

    return load
