"""A consolidation in a child process, which ends when its parent does. Run as a module, this is the child."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import asdict

from reverie_graph import errors
from reverie_graph.errors import StoreError
from reverie_graph.store import publication
from reverie_graph.store.connection import Connection
from reverie_graph.store.settings import Neo4jSettings

_KINDS = errors.StoreUnavailable, errors.GraphBusy, errors.NoSuchGraph, StoreError


def consolidate_apart(settings: Neo4jSettings, name: str, insist: bool) -> None:
    # -P keeps the working folder's files from being imported. The password travels by pipe, unseen by others.
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, start_new_session=True) as child:
        assert child.stdin and child.stdout
        print(json.dumps([asdict(settings), name, insist]), file=child.stdin, flush=True)
        try:
            failure = child.stdout.read()
        except KeyboardInterrupt:
            child.kill()
            raise
    if failure:
        kind, message = json.loads(failure)
        raise _KINDS[kind](message)
    if child.returncode:
        raise StoreError(
            f"The consolidation of graph {name!r} ended with status {child.returncode}. Nothing is lost."
        )


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _main() -> None:
    settings, name, insist = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # the server's callers come first
    connection = Connection(Neo4jSettings(**settings))
    try:
        publication.consolidate(connection, name, insist)
    except StoreError as error:
        kind = next(at for at, kind in enumerate(_KINDS) if isinstance(error, kind))
        print(json.dumps([kind, str(error)]), flush=True)
    connection.close()


if __name__ == "__main__":
    _main()
