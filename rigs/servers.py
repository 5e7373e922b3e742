"""Real `reverie` processes, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import grpc
import psutil
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

from reverie import Client
from reverie_graph.store.graph_store import GraphStore
from rigs.private_neo4j import free_port

REVERIE = [sys.executable, "-m", "reverie_server"]


def neo4j_environment(settings):
    return {
        "NEO4J_URI": settings.uri,
        "NEO4J_USERNAME": settings.username,
        "NEO4J_PASSWORD": settings.password,
    }


def reverie(*arguments, env=None, stdin=None):
    """Run a command to its end."""
    command = [*REVERIE, *map(str, arguments)]
    done = subprocess.run(
        command, env=os.environ | (env or {}), input=stdin, capture_output=True, text=True, timeout=200
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def publish(settings, name, graph):
    with GraphStore(settings) as store:
        return store.publish(name, graph, source="test")


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return result


class Server:
    """A `reverie serve` or `reverie up` that has begun to serve."""

    def __init__(self, process, log):
        self.process, self.log = process, log
        line = process.stdout.readline()
        assert line, log.read_text()
        self.places = json.loads(line)
        self.address, self.url = self.places["address"], self.places["explorer_url"]

    def client(self, **options):
        return Client(self.address, **options)

    def metric(self, name, **labels):
        with urllib.request.urlopen(f"{self.url}metrics") as response:
            families = text_string_to_metric_families(response.read().decode())
        samples = [sample for family in families for sample in family.samples]
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


@contextmanager
def running(arguments, folder, env):
    log = folder / f"server-{time.monotonic_ns()}.log"
    with log.open("w") as errors:
        command = [*REVERIE, *map(str, arguments), "--json"]
        process = subprocess.Popen(
            command, env=os.environ | env, stdout=subprocess.PIPE, stderr=errors, text=True
        )
    try:
        yield Server(process, log)
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()
            process.stdout.close()


def serve(settings, folder, *flags, env=None):
    arguments = ["serve", "--port", free_port(), "--web-port", free_port(), *flags]
    return running(arguments, folder, neo4j_environment(settings) | (env or {}))


def with_plugin(folder, solvers=("Alphabet",)):
    """Install plugin_solvers.py in a folder, and return the environment in which a server finds it."""
    shutil.copy(Path(__file__).with_name("plugin_solvers.py"), folder)
    package = folder / "plugin_solvers-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: plugin-solvers\nVersion: 1\n")
    entries = "".join(f"{solver.lower()} = plugin_solvers:{solver}\n" for solver in solvers)
    (package / "entry_points.txt").write_text(f"[reverie.solvers]\n{entries}")
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}


def is_serving(server, service=""):
    with grpc.insecure_channel(server.address) as channel:
        answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service), 5)
    return answer.status == answer.SERVING


def up_arguments(**ports):
    flags = "--port", "--web-port", "--bolt-port", "--browser-port"
    return ["up", *(word for flag in flags for word in (flag, ports.get(flag) or free_port()))]


def java_of(server):
    (java,) = (p for p in psutil.Process(server.process.pid).children(recursive=True) if "java" in p.name())
    return java
