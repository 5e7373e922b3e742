"""A command imports only what it needs, since people and scripts start it often."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [
        *((name, "numpy") for name in ("imagine", "predict", "labels", "observe", "status", "export")),
        ("load", "neo4j"),
    ],
)
def test_a_command_starts_without_slow_libraries(command, unneeded):
    arguments = [sys.executable, "-X", "importtime", "-m", "reverie_server", command, "--help"]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr.split()
    assert "argparse" in imports and unneeded not in imports
