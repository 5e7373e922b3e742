import json

import pytest

from reverie_server.cli import main
from rigs.servers import neo4j_environment


@pytest.fixture
def run(service, neo4j, capsys, monkeypatch):
    """Run a command in this process, against the real service."""
    for name, value in {"REVERIE_ADDRESS": service.address, **neo4j_environment(neo4j.settings)}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("REVERIE_GRAPH", "demo")

    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        printed = capsys.readouterr()
        run.notes = printed.err
        if "--json" in arguments:
            return [json.loads(line) for line in printed.out.splitlines()]
        return printed.err if status else printed.out

    return run
