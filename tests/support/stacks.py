"""Three ways to have Neo4j and a server, behind one interface."""

import secrets
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from reverie_graph.store.settings import Neo4jSettings
from rigs.private_neo4j import free_port
from rigs.servers import neo4j_environment, reverie, serve
from tests.support.containers import Compose, require_engine


@dataclass
class Stack:
    address: str
    explorer_url: str
    neo4j: Neo4jSettings
    corpus: Path  # where a test writes files
    corpus_inside: str  # where `reverie` finds them
    reverie: Callable  # runs a command on this stack's Neo4j


@contextmanager
def served_here(settings, folder):
    def run(*arguments):
        return reverie(*arguments, env=neo4j_environment(settings))

    with serve(settings, folder, "--writable") as server:
        yield Stack(server.address, server.url, settings, folder, str(folder), run)


def on_private(request, folder):
    return served_here(request.getfixturevalue("neo4j").settings, folder)


@contextmanager
def on_testcontainers(request, folder):
    require_engine()
    from testcontainers.community.neo4j import Neo4jContainer

    image = Compose("reverie-test", "REVERIE_REQUIRE_DOCKER").services()["neo4j"]["image"]
    container = Neo4jContainer(image, username="neo4j", password=secrets.token_hex(16))
    container.with_env("NEO4J_dbms_usage__report_enabled", "false")
    container.ports = dict.fromkeys(container.ports, ("127.0.0.1", None))  # not every address
    container.get_container_host_ip = lambda: "127.0.0.1"  # from inside a container it would try the gateway
    with container:
        settings = Neo4jSettings(container.get_connection_url(), "neo4j", container.password)
        with served_here(settings, folder) as stack:
            yield stack


@contextmanager
def on_compose(request, folder):
    require_engine()
    folder.chmod(0o755)  # the image's user is not ours
    ports = {f"REVERIE_{name}": free_port() for name in ("PORT", "WEB_PORT", "BOLT_PORT", "BROWSER_PORT")}
    # Under the default name, `down --volumes` would delete the developer's own graphs.
    project = f"reverie-test-{secrets.token_hex(4)}"
    compose = Compose(project, "REVERIE_REQUIRE_DOCKER", REVERIE_CORPUS=folder, **ports)

    def run(*arguments):
        return compose.run("run", "--rm", "--no-deps", "-T", "loader", "reverie", *arguments)

    try:
        started = compose.run("up", "--build", "--wait")
        assert started.returncode == 0, started.stderr + compose.run("logs").stdout
        assert compose.output("exec", "-T", "server", "id", "-u").strip() != "0"
        password = compose.output("exec", "-T", "server", "cat", "/state/password").strip()
        settings = Neo4jSettings(f"bolt://127.0.0.1:{ports['REVERIE_BOLT_PORT']}", "neo4j", password)
        address, explorer = (f"127.0.0.1:{ports[name]}" for name in ("REVERIE_PORT", "REVERIE_WEB_PORT"))
        yield Stack(address, f"http://{explorer}/", settings, folder, "/corpus", run)
    finally:
        compose.run("down", "--volumes", "--rmi", "local")
