"""Finding a data file: in the cache, then in GDALAB_MIRROR, then at its pinned URL."""

import hashlib
import io
import json
import os
import shutil
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

import platformdirs
from filelock import FileLock

from gdalab.atomic import atomic
from gdalab.errors import GdalabError

CONNECT_SECONDS, READ_SECONDS = 4, 30


@dataclass(frozen=True)
class Remote:
    """Where a file is published and its checksum. `zipped`: the URL is an archive that holds the file.

    A file without a checksum, which only `data=tu` asks for, must be a whole zip archive.
    """

    url: str
    sha256: str | None = None
    git_blob: str | None = None
    zipped: bool = False

    def matches(self, content: bytes) -> bool:
        if self.git_blob:
            return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == self.git_blob
        if self.sha256:
            return hashlib.sha256(content).hexdigest() == self.sha256
        return zipfile.is_zipfile(io.BytesIO(content))


@cache
def manifest() -> dict[str, Remote]:
    entries = json.loads(Path(__file__).with_name("manifest.json").read_bytes())
    return {name: Remote(**entry) for name, entry in entries.items()}


def cache_folder() -> Path:
    return Path(os.environ.get("GDALAB_CACHE") or platformdirs.user_cache_dir("gdalab")).expanduser()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(name: str, remote: Remote | None = None) -> Path:
    """The cached path of `name`, such as `citation/acmv9.mat`, with its checksum verified."""
    remote = remote or manifest()[name]
    cached = cache_folder() / name
    if _holds(cached, remote):
        return cached
    cached.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{cached}.lock"):
        if not _holds(cached, remote):  # Another job may have fetched it while this one waited.
            _fill(cached, name, remote)
    return cached


def _holds(path: Path, remote: Remote) -> bool:
    return path.is_file() and remote.matches(path.read_bytes())


def _fill(cached: Path, name: str, remote: Remote) -> None:
    mirror = os.environ.get("GDALAB_MIRROR")
    mirrored = Path(mirror).expanduser() / name if mirror else None
    with atomic(cached) as scratch:
        if mirrored and _holds(mirrored, remote):
            shutil.copyfile(mirrored, scratch)
        elif fault := _download(remote, scratch, cached.name):
            what = f"{cached.name} from the archive {remote.url}" if remote.zipped else remote.url
            damaged = [f"; {path} fails its checksum" for path in (cached, mirrored) if path and path.is_file()]
            raise GdalabError(f"cannot get {name} ({fault}): save {what} as {cached}{''.join(damaged)}")


def _download(remote: Remote, scratch: Path, file_name: str) -> str | None:
    """Write the verified file to `scratch`, or return why not."""
    import pooch  # Most runs download nothing.
    import requests

    try:
        downloader = pooch.HTTPDownloader(progressbar=True, timeout=(CONNECT_SECONDS, READ_SECONDS))
        downloader(remote.url, scratch, None)
        if remote.zipped:
            with zipfile.ZipFile(scratch) as archive:
                named = (member for member in archive.namelist() if PurePosixPath(member).name == file_name)
                content = next(filter(remote.matches, map(archive.read, named)), b"")
            scratch.write_bytes(content)
    except requests.HTTPError as error:
        return str(error).partition(" for url")[0]
    except (requests.RequestException, zipfile.BadZipFile) as error:
        return type(error).__name__
    return None if _holds(scratch, remote) else "the download fails its checksum"
