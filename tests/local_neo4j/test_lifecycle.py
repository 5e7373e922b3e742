"""Starting, stopping, killing and restoring real servers."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time

import neo4j
import psutil
import pytest

from reverie_graph.local_neo4j import HomeInUse, LocalNeo4j, LocalNeo4jError, PortInUse
from rigs.private_neo4j import free_port, private_neo4j

posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

OWNER = """
import signal, sys
from reverie_graph.local_neo4j import LocalNeo4j
signal.signal(signal.SIGINT, signal.default_int_handler)
with LocalNeo4j(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])):
    print("ready", flush=True)
    signal.pause()
"""


def run(server, query):
    settings = server.settings
    with neo4j.GraphDatabase.driver(settings.uri, auth=(settings.username, settings.password)) as driver:
        return [record[0] for record in driver.execute_query(query, database_=settings.database).records]


def keepsakes(server):
    return run(server, "MATCH (k:Keepsake) RETURN k.name ORDER BY k.name")


def processes_on(home):
    """The guards and Javas of one home."""
    folder = str(home / "neo4j")
    everything = psutil.process_iter(["cmdline"])
    return [process for process in everything if folder in " ".join(process.info["cmdline"] or [])]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """Made as docs/operating.md says: stop, then copy the home."""
    folder = tmp_path_factory.mktemp("backup")
    with private_neo4j(folder / "home") as server:
        run(server, "CREATE (:Keepsake {name: 'locket'})")
    shutil.copytree(folder / "home", folder / "copy")
    shutil.rmtree(folder / "home")
    return folder / "copy"


@pytest.fixture
def fresh(tmp_path):
    server = private_neo4j(tmp_path / "Zoë's home #1")
    yield server
    server.stop()
    assert processes_on(server.home) == []


@pytest.fixture
def used(fresh, backup):
    shutil.copytree(backup, fresh.home)
    return fresh


@pytest.fixture
def owner_of():
    """Run a server from another process, in a group of its own, as a terminal would."""
    owners = []

    def launch(server):
        command = [sys.executable, "-c", OWNER, server.home, str(server.bolt_port), str(server.browser_port)]
        owners.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True))
        return owners[-1]

    yield launch
    for owner in owners:
        with owner:
            owner.kill()


def test_a_backup_is_restored_elsewhere_and_the_server_stops_cleanly(used, backup):
    used.password_file.chmod(0o644)  # as some archives and drives leave it
    with used:
        assert used.running
        assert keepsakes(used) == ["locket"]
        assert used.settings.password == (backup / "neo4j" / "password").read_text().strip()
    assert not used.running
    if os.name == "posix":
        assert used.password_file.stat().st_mode & 0o777 == 0o600
        assert used.log_file.read_text().strip().endswith("Stopped.")


@posix_only
def test_commits_survive_a_killed_java_and_a_suspended_one_is_stopped(used):
    used.start()
    run(used, "CREATE (:Keepsake {name: 'ring'})")
    os.kill(used.java_pid, signal.SIGKILL)
    wait_for(lambda: not used.running)

    used.start()
    assert keepsakes(used) == ["locket", "ring"]
    os.kill(used.java_pid, signal.SIGSTOP)
    used.stop()
    assert used.log_file.read_text().strip().endswith("Stopped.")


@posix_only
def test_java_ends_with_its_killed_owner(fresh, owner_of):
    owner = owner_of(fresh)
    wait_for(lambda: len(processes_on(fresh.home)) == 2)
    with pytest.raises(HomeInUse):
        private_neo4j(fresh.home).start()
    owner.kill()
    wait_for(lambda: not processes_on(fresh.home))


@pytest.mark.parametrize("option", ["bolt", "browser"])
def test_a_taken_port_is_named_and_the_home_is_left_free(fresh, option):
    port = getattr(fresh, f"{option}_port")
    with socket.create_server(("127.0.0.1", port)):
        for server in (fresh, LocalNeo4j(fresh.home, fresh.bolt_port, fresh.browser_port)):
            with pytest.raises(PortInUse, match=f"Port {port} is in use.*--{option}-port"):
                server.start()


@pytest.mark.long
def test_a_port_that_a_dying_process_still_holds_is_waited_for(fresh):
    threading.Timer(0.5, socket.create_server(("127.0.0.1", fresh.bolt_port)).close).start()
    with fresh:
        assert keepsakes(fresh) == []


@pytest.mark.parametrize(("bolt_port", "message"), [(0, "from 1 to"), (70000, "from 1 to"), (None, "differ")])
def test_impossible_ports_are_refused(tmp_path, bolt_port, message):
    port = free_port()
    with pytest.raises(LocalNeo4jError, match=message):
        LocalNeo4j(tmp_path, port if bolt_port is None else bolt_port, port).start()


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(LocalNeo4jError, match="Cannot set up"):
        private_neo4j(tmp_path / "home").start()


def test_a_java_that_cannot_start_is_quoted(used, monkeypatch):
    monkeypatch.setenv("REVERIE_NEO4J_HEAP", "plenty")
    with pytest.raises(LocalNeo4jError, match="stopped while starting: Invalid maximum heap size"):
        used.start()


@pytest.mark.long
def test_a_wrong_password_is_explained_and_deleting_it_keeps_the_data(used):
    used.password_file.write_text("not-the-password")
    with pytest.raises(LocalNeo4jError, match="refuses the password") as failure:
        used.start()
    assert "not-the-password" not in str(failure.value)
    assert processes_on(used.home) == []

    used.password_file.unlink()
    with used:
        assert keepsakes(used) == ["locket"]


@pytest.mark.long
def test_a_damaged_database_is_reported_and_left_alone(used):
    store = used.home / "neo4j" / "data" / "databases" / "neo4j" / "neostore"
    store.write_bytes(b"rot" * 5000)
    with pytest.raises(LocalNeo4jError, match="Its logs are in"):
        used.start()
    assert store.read_bytes().startswith(b"rot" * 5000)


@pytest.mark.long
@posix_only
@pytest.mark.parametrize("garbage", [b"\x94", b"\x7f"], ids=["refused", "taken for a length"])
def test_a_log_that_a_full_disk_garbled_is_copied_and_recovered(used, capfd, garbage):
    """A full disk cuts a write short, and Neo4j may then add other bytes in place of the rest."""
    log = used.home / "neo4j" / "data" / "transactions" / "neo4j" / "neostore.transaction.db.0"
    used.start()
    run(used, "CREATE (:Keepsake {name: 'ring'})")
    run(used, f"CREATE (:Keepsake {{name: '{'z' * 1000}'}})")
    os.kill(used.java_pid, signal.SIGKILL)
    wait_for(lambda: not used.running)
    whole = log.read_bytes()
    cut = whole.index(b"z" * 100, whole.index(b"z" * 100) + 120) - (4 if garbage == b"\x7f" else 0)
    log.write_bytes(damaged := whole[:cut] + garbage * 5000)
    with used:
        assert keepsakes(used) == ["locket", "ring"]
    [copy] = (used.home / "neo4j").glob("logs-before-recovery-*")
    assert (copy / "neo4j" / log.name).read_bytes() == damaged
    assert str(copy) in capfd.readouterr().err
    assert "fail_on_corrupted" not in (used.home / "neo4j" / "conf" / "neo4j.conf").read_text()


@pytest.mark.long
@posix_only
@pytest.mark.parametrize("guard_too", [False, True])
def test_a_start_straight_after_a_killed_run_recovers(used, owner_of, guard_too):
    owner = owner_of(used)
    assert owner.stdout.readline() == "ready\n"
    if guard_too:
        (guard,) = psutil.Process(owner.pid).children()
        guard.children()[0].suspend()  # so that Java certainly outlives both
        guard.kill()
    owner.kill()
    owner.wait()
    with used:
        assert keepsakes(used) == ["locket"]
        assert len(processes_on(used.home)) == 2


@pytest.mark.long
@posix_only
@pytest.mark.parametrize("blow", ["Ctrl-C", "power cut"])
@pytest.mark.parametrize(
    "moment",
    [
        "conf/admin.arguments",
        "data/dbms/auth.ini",
        "data/databases/system/neostore",
        "data/databases/neo4j/neostore",
        "password",
    ],
)
def test_a_first_start_that_is_cut_short_is_done_again(fresh, owner_of, moment, blow):
    owner = owner_of(fresh)
    wait_for((fresh.home / "neo4j" / moment).exists)
    if blow == "Ctrl-C":
        os.killpg(owner.pid, signal.SIGINT)
    else:
        for process in reversed([owner, *psutil.Process(owner.pid).children(recursive=True)]):
            process.kill()
    owner.wait(50)
    wait_for(lambda: not processes_on(fresh.home), seconds=5)
    with fresh:
        assert keepsakes(fresh) == []
