import hashlib
import io
import socket
import subprocess
import sys
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gdalab.data.download import Remote, fetch
from gdalab.errors import GdalabError

CONTENT = bytes(range(256)) * 400
SHA256 = hashlib.sha256(CONTENT).hexdigest()
NAME = "family/file.bin"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GDALAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GDALAB_MIRROR", str(tmp_path / "mirror"))
    return tmp_path / "cache"


@pytest.fixture
def server(cache):
    """Serves `body`, and waits halfway through while `go_on` is clear."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(server.body)))
            self.end_headers()
            self.wfile.write(server.body[:50_000])
            server.go_on.wait(60)
            self.wfile.write(server.body[50_000 : server.cut])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.status, server.cut, server.requests = CONTENT, 200, None, 0
        server.url, server.go_on = f"http://127.0.0.1:{server.server_port}/file", threading.Event()
        server.go_on.set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.go_on.set()
        server.shutdown()


def put(path, content):
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def start_job(server):
    code = f"from gdalab.data.download import *; fetch({NAME!r}, Remote({server.url!r}, {SHA256!r}))"
    return subprocess.Popen([sys.executable, "-c", code])


def wait_until_halfway(cache):
    deadline = time.monotonic() + 60
    while not any(path.stat().st_size for path in cache.glob("family/*.part")):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_downloads_once_with_a_progress_bar(server, capsys):
    assert [fetch(NAME, Remote(server.url, SHA256)).read_bytes() for _ in range(2)] == [CONTENT] * 2
    assert server.requests == 1
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("cached", "mirrored", "requests"),
    [(CONTENT, b"bad", 0), (b"bad", CONTENT, 0), (b"bad", b"bad", 1)],
    ids=["cache", "mirror", "url"],
)
def test_the_first_sound_copy_wins(server, cache, cached, mirrored, requests):
    put(cache / NAME, cached)
    put(cache.parent / "mirror" / NAME, mirrored)
    assert fetch(NAME, Remote(server.url, SHA256)).read_bytes() == CONTENT
    assert server.requests == requests


def test_a_git_blob_id_serves_as_checksum(server):
    server.body = b"hello\n"
    assert (
        fetch(NAME, Remote(server.url, git_blob="ce013625030ba8dba906f756967f9e9ca394464a")).read_bytes() == b"hello\n"
    )


def test_a_zipped_file_is_found_by_its_checksum(server):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("noisy/file.bin", b"another")
        archive.writestr("clean/file.bin", CONTENT)
    server.body = buffer.getvalue()
    assert fetch(NAME, Remote(server.url, SHA256, zipped=True)).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "message"), [({"body": b"bad"}, "checksum"), ({"status": 404}, "404"), ({"cut": 60_000}, "Error")]
)
def test_a_bad_download_leaves_no_file(server, cache, fault, message):
    vars(server).update(fault)
    with pytest.raises(GdalabError, match=message):
        fetch(NAME, Remote(server.url, SHA256))
    assert {path.suffix for path in cache.glob("family/*")} <= {".lock"}


def test_offline_the_error_gives_the_url_and_the_place_and_keeps_the_users_file(cache):
    put(cache / NAME, b"the user's")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/file"
        with pytest.raises(GdalabError, match="fails its checksum") as caught:
            fetch(NAME, Remote(url, SHA256))
    assert f"save {url} as {cache / NAME}" in str(caught.value)
    assert (cache / NAME).read_bytes() == b"the user's"


def test_two_jobs_at_once_share_one_download(server, cache):
    server.go_on.clear()
    jobs = [start_job(server) for _ in range(2)]
    wait_until_halfway(cache)
    server.go_on.set()
    assert [job.wait(60) for job in jobs] == [0, 0]
    assert (cache / NAME).read_bytes() == CONTENT
    assert server.requests == 1


def test_a_killed_job_leaves_nothing_in_the_way(server, cache):
    server.go_on.clear()
    job = start_job(server)
    wait_until_halfway(cache)
    job.kill()
    job.wait()
    assert not (cache / NAME).exists()
    server.go_on.set()
    assert fetch(NAME, Remote(server.url, SHA256)).read_bytes() == CONTENT
    assert not list(cache.glob("family/*.part"))
