"""Real worker processes, and a real Dask cluster on loopback."""

import contextlib
import os
import signal
import subprocess

import psutil
import pytest

from rigs.servers import REVERIE, eventually
from tests.support.evaluations import command, evaluate


def test_any_number_of_workers_gives_the_same_results(output, flags, tmp_path):
    assert evaluate(tmp_path, *flags, "--workers", 2).untimed() == output.untimed()


@pytest.mark.packaging
def test_a_dask_cluster_gives_the_same_results(output, flags, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path / "dask"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster:
        on_dask = evaluate(tmp_path / "out", *flags, "--dask", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 10
    assert on_dask.untimed() == output.untimed()


def test_a_malformed_dask_address_is_refused(corpus, tmp_path):
    pytest.importorskip("distributed")
    status, _, errors = command("evaluate", "--corpus", corpus, "--dask", "nope://", "--output", tmp_path)
    assert status == 1 and "scheduler's address" in errors


@pytest.mark.parametrize("moment", ["starting", "working"])
def test_ctrl_c_leaves_no_worker_and_no_output(corpus, tmp_path, moment):
    flags = "--corpus", corpus, "--solver", "coherence-net", "--runs", 10_000, "--workers", 2
    if moment == "working":
        flags = "--solver", "top-n", *flags
    arguments = [*REVERIE, "evaluate", *map(str, flags), "--output", tmp_path / "new" / "out"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            assert process.stderr.read1()  # the progress bar
            if moment == "working":
                eventually(lambda: sum(path.stat().st_size for path in tmp_path.rglob("scenes.csv")), 100)
            children = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            _, errors = process.communicate(timeout=60)  # ends only when every child has closed the pipe
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 130
    assert b"Traceback" not in errors and b"Warning" not in errors
    assert len(children) >= 2
    eventually(lambda: all(map(ended, children)))
    assert not list(tmp_path.iterdir())


def test_killing_the_command_leaves_no_worker(corpus, tmp_path):
    flags = "--corpus", corpus, "--solver", "top-n", "--runs", 10_000, "--workers", 2, "--output", tmp_path
    arguments = [*REVERIE, "evaluate", *map(str, flags)]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            eventually(lambda: sum(path.stat().st_size for path in tmp_path.rglob("scenes.csv")), 100)
            children = psutil.Process(process.pid).children(recursive=True)
            process.kill()
            assert len(children) >= 2
            eventually(lambda: all(map(ended, children)))
        finally:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
