"""The compose services' own commands, health checks and environment, run outside containers.

Only what a container would supply is replaced: addresses, the volume's path, and the PATH.
"""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from neo4j import GraphDatabase

from reverie import Client
from rigs.private_neo4j import free_port, private_neo4j
from rigs.servers import eventually
from tests.support.containers import ROOT, Compose
from tests.support.tools import program

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the commands need sh")


class Outside:
    def __init__(self, services, folder, neo4j):
        self.services, self.neo4j, self.state = services, neo4j, folder / "state"
        self.port, self.web_port = free_port(), free_port()
        self.state.mkdir()
        shutil.copy(ROOT / "scripts" / "container_reverie.sh", folder / "reverie")
        (folder / "reverie").chmod(0o755)
        self._path = os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])
        self._stand_ins = {
            "/state": self.state,
            "neo4j:7687": f"127.0.0.1:{neo4j.bolt_port}",
            "7474": neo4j.browser_port,
            "0.0.0.0": "127.0.0.1",  # a test must not listen on the developer's network
            "50051": self.port,
            "8080": self.web_port,
        }

    def local(self, text):
        pattern = "|".join(map(re.escape, self._stand_ins))
        return re.sub(pattern, lambda found: str(self._stand_ins[found[0]]), text)

    def start(self, name, command=None):
        service = self.services[name]
        environment = {key: self.local(value) for key, value in service.get("environment", {}).items()}
        environment |= {"PATH": self._path, "REVERIE_HOME": str(self.state)}
        arguments = [self.local(word) for word in command or service["command"]]
        return subprocess.Popen(arguments, env=environment, cwd=self.state)

    def run(self, name, command=None):
        return self.start(name, command).wait()

    def healthy(self, name):
        form, *command = self.services[name]["healthcheck"]["test"]
        assert form == "CMD"
        return self.run(name, command) == 0

    @contextmanager
    def server(self):
        with self.start("server") as process:
            try:
                eventually(lambda: process.poll() is not None or self.healthy("server"), seconds=200)
                assert process.poll() is None
                with Client(f"127.0.0.1:{self.port}") as client:
                    yield client
            finally:
                process.terminate()
        assert process.returncode == 0


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """The stack as far as its loader, on a Neo4j of its own, because the loader chooses the graph's name."""
    services = Compose("reverie-test").services()
    folder = tmp_path_factory.mktemp("outside")
    with private_neo4j(folder / "home") as neo4j:
        outside = Outside(services, folder, neo4j)
        assert outside.run("password") == 0
        # As Neo4j's image does, take the login from the file that NEO4J_AUTH_FILE names.
        login = Path(outside.local(services["neo4j"]["environment"]["NEO4J_AUTH_FILE"]))
        user, password = login.read_text().strip().split("/")
        with GraphDatabase.driver(neo4j.settings.uri, auth=(user, neo4j.settings.password)) as driver:
            change = "ALTER CURRENT USER SET PASSWORD FROM $old TO $new"
            driver.execute_query(change, old=neo4j.settings.password, new=password, database_="system")
        assert outside.run("loader") == 0
        yield outside


def test_neo4j_passes_its_health_check(outside):
    program("wget")
    assert outside.healthy("neo4j")


def test_the_stack_serves_the_demo_and_a_second_up_keeps_the_users_changes(outside):
    assert not outside.healthy("server")
    with outside.server() as client:
        assert len(client.imagine("mouse").imagined) == 4
        with urllib.request.urlopen(f"http://127.0.0.1:{outside.web_port}/") as page:
            assert b"Reverie" in page.read()

        (outside.state / "mine.tsv").write_text("1\ta\tb\tc\td\te\n")
        assert outside.run("loader", ["reverie", "load", "mine.tsv", "--graph", "mine"]) == 0
        assert client.observe(["a", "new"], graph="mine").changed == 1
        before = [(graph.name, graph.images) for graph in client.graphs()]
        assert [name for name, _ in before] == ["demo", "mine"]

    assert (outside.state / "demo-was-loaded").exists()  # which keeps a dropped demo away, as for `up`
    assert outside.run("password") == 0
    assert outside.run("loader") == 0
    with outside.server() as client:
        assert [(graph.name, graph.images) for graph in client.graphs()] == before
