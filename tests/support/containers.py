"""Finding Docker's programs, and reading docker-compose.yml as Compose itself does."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

from tests.support.tools import absent

ROOT = Path(__file__).parents[2]


@cache
def succeeds(*command):
    try:
        return subprocess.run(command, capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def require_engine():
    if not succeeds("docker", "version"):
        absent("no Docker engine answers `docker version`", "REVERIE_REQUIRE_DOCKER")


class Compose:
    """The project's stack under another name, deaf to the developer's own variables and .env file."""

    def __init__(self, project, required_by="REVERIE_REQUIRE_TOOLS", **variables):
        programs = [["docker", "compose"], ["docker-compose"]]
        program = next((each for each in programs if succeeds(*each, "version")), None)
        if program is None:
            absent("neither `docker compose` nor docker-compose is on PATH", required_by)
        self._command = [*program, "-p", project, "-f", ROOT / "docker-compose.yml", "--env-file", os.devnull]
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("REVERIE_", "COMPOSE_"))
        } | {name: str(value) for name, value in variables.items()}

    def run(self, *arguments):
        return subprocess.run(
            [*self._command, *arguments],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def output(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def services(self):
        # The output is again a compose file, in which a dollar sign is doubled.
        return json.loads(self.output("config", "--format", "json").replace("$$", "$"))["services"]
