"""Where state lives, and how commands find the `reverie up` that runs there."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import filelock
import platformdirs

from reverie.errors import FailedPrecondition, Unavailable
from reverie_graph.store.settings import Neo4jSettings


@dataclass(frozen=True)
class RunningUp:
    """What a running `reverie up` tells other commands."""

    address: str
    explorer_url: str
    browser_url: str
    neo4j_uri: str
    password_file: str


def home() -> Path:
    return (
        Path(os.environ.get("REVERIE_HOME") or platformdirs.user_data_dir("reverie")).expanduser().absolute()
    )


@contextmanager
def claimed_home() -> Iterator[Path]:
    """Be the one `up` of this home. The lock, unlike any file, does not outlive a killed process."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = _lock().acquire(timeout=1)  # another command may hold it for an instant, to look
    except filelock.Timeout:
        message = f"`reverie up` is already running on {home()}. Stop it, or set another REVERIE_HOME."
        raise FailedPrecondition(message) from None
    with held:
        _notice().unlink(missing_ok=True)
        try:
            yield home()
        finally:
            _notice().unlink(missing_ok=True)


def announce(up: RunningUp) -> None:
    draft = _notice().with_suffix(".new")
    draft.write_text(json.dumps(asdict(up)), "utf-8")
    draft.replace(_notice())


def running_up() -> RunningUp | None:
    if _notice().exists():
        try:
            with _lock().acquire(blocking=False):
                return None  # the notice was left by a run that was killed
        except filelock.Timeout:
            with suppress(FileNotFoundError):
                return RunningUp(**json.loads(_notice().read_text("utf-8")))
    return None


def neo4j_settings() -> Neo4jSettings:
    """Return the NEO4J_* variables' database, or else the running `up`'s."""
    if settings := Neo4jSettings.from_environment():
        return settings
    if up := running_up():
        file = Path(up.password_file)
        return Neo4jSettings(
            up.neo4j_uri, "neo4j", file.read_text("utf-8").strip(), "neo4j", str(file.parent)
        )
    raise Unavailable(
        "No Neo4j was found. Run `reverie up` in another terminal, or set NEO4J_URI and NEO4J_PASSWORD."
    )


def _notice() -> Path:
    return home() / "up.json"


def _lock() -> filelock.BaseFileLock:
    return filelock.FileLock(home() / "up.lock")
