import os
import signal
import socket

import psutil
import pytest

from reverie import Unavailable
from reverie_server import Engine
from reverie_server.cli.commands.up import welcome
from reverie_server.home import RunningUp
from rigs.servers import eventually, java_of, reverie, running, up_arguments


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("flag", ["--port", "--web-port"])
def test_a_taken_port_is_named(flag, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = reverie(*up_arguments(**{flag: taken.getsockname()[1]}), env={"REVERIE_HOME": str(tmp_path)})
    assert done.returncode == 1 and f"another with {flag}" in done.stderr


def test_up_serves_privately_and_takes_neo4j_with_it_when_killed(tmp_path):
    env = {"REVERIE_HOME": str(tmp_path / "home")}
    with running(up_arguments(), tmp_path, env) as up:
        assert "keyboard" in reverie("imagine", "mouse", env=env).stdout
        assert "already running" in reverie(*up_arguments(), env=env).stderr

        processes = [psutil.Process(up.process.pid), *psutil.Process(up.process.pid).children(recursive=True)]
        listening = [c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"]
        assert {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"} and len(listening) == 4
        with open(up.places["password_file"]) as file:  # noqa: PTH123
            password = file.read().strip()
        status = reverie("status", env=env)
        shown = [up.log.read_text(), status.stdout, *(" ".join(p.cmdline()) for p in processes)]
        assert status.returncode == 0 and not any(password in text for text in shown)

        java = java_of(up)
        up.process.kill()
        eventually(lambda: has_ended(java), 60)
    assert "reverie up" in reverie("imagine", "a", env=env).stderr


@pytest.mark.long
def test_up_survives_kills_keeps_its_data_and_stops_cleanly(tmp_path):
    env = {"REVERIE_HOME": str(tmp_path / "home")}
    corpus = tmp_path / "mine.tsv"
    corpus.write_text("1\ta\tb\tc\td\te\n")
    with running(up_arguments(), tmp_path, env) as up:
        assert reverie("load", corpus, "--graph", "mine", env=env).returncode == 0
        assert reverie("drop", "demo", env=env).returncode == 0
        with up.client(graph="empty") as client:
            client.forget(client.observe(["cat", "sofa"], create=True).id)
        java = java_of(up)
        up.process.kill()
        eventually(lambda: has_ended(java), 60)

    with running(up_arguments(), tmp_path, env) as up, up.client(graph="mine") as client:
        assert [graph.name for graph in client.graphs()] == ["empty", "mine"]
        java_of(up).kill()
        eventually(lambda: client.status().problems)
        with pytest.raises(Unavailable):
            client.score(["a", "b"])
        eventually(lambda: not client.status().problems, 120)
        assert client.score(["a", "b"]).images == 1

        java = java_of(up)
        os.kill(up.process.pid, signal.SIGINT)
        assert up.process.wait(60) == 0
        assert has_ended(java) and "Traceback" not in up.log.read_text()


def test_the_welcome_passes_over_an_empty_graph(capsys):
    with Engine.empty() as engine:
        welcome(RunningUp("", "", "", "", ""), engine)
    assert "Ctrl-C" in capsys.readouterr().out
