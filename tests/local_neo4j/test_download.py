"""Downloads, against a mirror on loopback that can be told to misbehave."""

import hashlib
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reverie_graph.local_neo4j import DownloadFailed, LocalNeo4jError, jars
from reverie_graph.local_neo4j.jars import install_jars, jar_folder, pinned_jars
from rigs.private_neo4j import free_port, private_neo4j

FILES = {f"org/example/{name}/1/{name}-1.jar": name.encode() * 200_000 for name in "abc"}
PINS = {path: hashlib.sha256(body).hexdigest() for path, body in FILES.items()}
FAULTY = "org/example/b/1/b-1.jar"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, path = self.server, self.path.removeprefix("/maven/")
        mirror.requests.append(path)
        fault = mirror.faults.pop(0) if path == FAULTY and mirror.faults else None
        if path not in FILES or fault == "absent":
            self.send_error(404)
            return
        body = b"<html>Log in to the hotel's network</html>" if fault == "other content" else FILES[path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100_000] if fault in ("cut short", "stall") else body)
        if fault == "stall":
            mirror.stalled.set()
            mirror.closing.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], []
        server.stalled, server.closing = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("REVERIE_MAVEN_MIRROR", f"http://me:hunter2@127.0.0.1:{server.server_port}/maven")
        monkeypatch.setenv("REVERIE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(jars, "RETRIES", 0)
        yield server
        server.closing.set()
        server.shutdown()


def cached():
    folder = jar_folder()
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_jars_are_downloaded_once_and_announced_on_stderr(mirror, capfd):
    assert [jar.read_bytes() for jar in install_jars(PINS)] == list(FILES.values())
    output = capfd.readouterr()
    assert output.out == ""
    assert "Downloading Neo4j" in output.err
    assert "hunter2" not in output.err

    install_jars(PINS)
    assert sorted(mirror.requests) == sorted(FILES)
    assert capfd.readouterr().err == ""


def test_only_a_damaged_jar_is_downloaded_again(mirror):
    install_jars(PINS)
    (jar_folder() / FAULTY).write_bytes(b"rot")
    mirror.requests.clear()
    install_jars(PINS)
    assert mirror.requests == [FAULTY]
    assert cached() == FILES


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("absent", "HTTP status 404"), ("other content", "SHA-256"), ("cut short", "connection broke")],
)
def test_a_failed_download_names_its_cause_and_the_next_succeeds(mirror, fault, cause):
    mirror.faults = [fault]
    with pytest.raises(DownloadFailed, match=rf"b-1\.jar: .*{cause}") as failure:
        install_jars(PINS)
    assert "hunter2" not in str(failure.value)
    assert not (jar_folder() / FAULTY).exists()

    install_jars(PINS)
    assert cached() == FILES


def test_a_passing_fault_is_retried(mirror, monkeypatch):
    monkeypatch.setattr(jars, "RETRIES", 1)
    mirror.faults = ["cut short"]
    install_jars(PINS)
    assert cached() == FILES


def test_homes_that_start_together_download_each_jar_once(mirror):
    with ThreadPoolExecutor() as pool:
        list(pool.map(install_jars, [PINS] * 3))
    assert sorted(mirror.requests) == sorted(FILES)


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_download_ends_at_once_and_the_next_tidies_up(mirror, name):
    mirror.faults = ["stall"]
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"from reverie_graph.local_neo4j.jars import install_jars; install_jars({PINS})"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as process:
        assert mirror.stalled.wait(60)
        process.send_signal(signal.Signals[name])
        process.wait(15)  # half the time after which the download would give up by itself
    assert not (jar_folder() / FAULTY).exists()

    install_jars(PINS)
    assert cached() == FILES


@pytest.mark.parametrize(
    ("address", "message"),
    [("http://127.0.0.1:{port}", "could not be reached"), ("127.0.0.1:{port}", "starts with https://")],
)
def test_start_explains_a_useless_mirror(mirror, monkeypatch, tmp_path, address, message):
    monkeypatch.setenv("REVERIE_MAVEN_MIRROR", address.format(port=free_port()))
    server = private_neo4j(tmp_path / "home")
    with pytest.raises(DownloadFailed, match=message):
        server.start()
    assert not server.running


def test_start_explains_a_cache_that_cannot_be_written(mirror, tmp_path):
    (tmp_path / "cache").write_text("a file, where a folder should be")
    with pytest.raises(LocalNeo4jError, match=re.escape(str(tmp_path / "cache"))):
        private_neo4j(tmp_path / "home").start()


def test_the_pins_are_sums_of_jars_and_include_the_browser():
    pins = pinned_jars()
    assert all(re.fullmatch(r"\w[\w./-]+\.jar [0-9a-f]{64}", f"{path} {pins[path]}") for path in pins)
    assert any("/neo4j-browser/" in path for path in pins)
