"""What can be checked of the container and workflow files without an engine."""

import subprocess
import tomllib

import pytest

from reverie_graph.local_neo4j.configuration import neo4j_conf
from tests.support.containers import ROOT, Compose
from tests.support.tools import program


@pytest.fixture(scope="module")
def services():
    return Compose("reverie-test").services()


def published(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    return {(port.get("host_ip"), int(port["published"])) for port in ports}


def test_the_compose_file_is_valid_without_any_variable():
    done = Compose("reverie-test").run("config", "--quiet")
    assert (done.returncode, done.stderr) == (0, "")


def test_ports_are_published_on_loopback_only_and_can_be_moved(services):
    assert published(services) == {("127.0.0.1", port) for port in (7687, 7474, 50051, 8080)}
    moved = {"REVERIE_PORT": 1, "REVERIE_WEB_PORT": 2, "REVERIE_BOLT_PORT": 3, "REVERIE_BROWSER_PORT": 4}
    assert published(Compose("reverie-test", **moved).services()) == {("127.0.0.1", n) for n in (1, 2, 3, 4)}


def test_each_service_waits_for_the_one_before(services):
    assert services["neo4j"]["depends_on"]["password"]["condition"] == "service_completed_successfully"
    assert services["loader"]["depends_on"]["neo4j"]["condition"] == "service_healthy"
    assert services["server"]["depends_on"]["loader"]["condition"] == "service_completed_successfully"


def test_graphs_live_in_a_volume_and_a_corpus_is_mounted_read_only(tmp_path):
    services = Compose("reverie-test", REVERIE_CORPUS=tmp_path).services()
    graphs, corpus = (
        next(mount for mount in services[name]["volumes"] if mount["target"] == target)
        for name, target in [("neo4j", "/data"), ("loader", services["loader"]["working_dir"])]
    )
    assert graphs["type"] == "volume"
    assert (corpus["source"], corpus["read_only"]) == (str(tmp_path), True)
    assert corpus["bind"].get("create_host_path", False) is False


def test_no_volume_is_anonymous_and_the_log_can_name_the_published_ports():
    services = Compose("reverie-test", REVERIE_PORT=1, REVERIE_WEB_PORT=2).services()
    assert {"/data", "/logs"} <= {
        mount["target"] for mount in services["neo4j"]["volumes"] if mount["source"]
    }
    assert [(port["published"], port["target"]) for port in services["server"]["ports"]] == [
        ("1", 1),
        ("2", 2),
    ]
    assert services["server"]["command"][-4:] == ["--port", "1", "--web-port", "2"]


def test_the_neo4j_container_has_the_private_servers_settings():
    variables = Compose("reverie-test", REVERIE_BOLT_PORT=1234).services()["neo4j"]["environment"]
    del variables["NEO4J_AUTH_FILE"], variables["NEO4J_server_memory_heap_max__size"]
    settings = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in variables.items()
    }
    private = dict(line.split("=", 1) for line in neo4j_conf(1234, 7474).splitlines() if "=" in line)
    apart = {name for name in private if name.endswith("listen_address") or name.startswith("internal.")}
    apart.add("server.http.advertised_address")
    assert settings == {name: value for name, value in private.items() if name not in apart}


def test_the_image_is_given_every_package_and_does_not_run_as_root():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    allowed = (ROOT / ".dockerignore").read_text().splitlines()
    assert {f"!{package.split('/')[0]}" for package in packages} <= set(allowed)
    users = [line for line in (ROOT / "Dockerfile").read_text().splitlines() if line.startswith("USER ")]
    assert users == ["USER 10001:10001"]


def test_the_workflows_pass_actionlint():
    workflows = sorted((ROOT / ".github" / "workflows").glob("*.yml"))
    assert workflows
    done = subprocess.run([program("actionlint"), *workflows], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
