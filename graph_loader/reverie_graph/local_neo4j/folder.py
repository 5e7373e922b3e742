"""The private Neo4j's files, changed in an order that survives being killed at any point."""

import os
import shutil
import time
from pathlib import Path

STORES = ("databases", "transactions")


class Neo4jFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = root / "lock"
        self.password_file = root / "password"
        self.conf = root / "conf" / "neo4j.conf"
        self.java_options = root / "conf" / "java.options"
        self.admin_arguments = root / "conf" / "admin.arguments"
        self.console_log = root / "logs" / "console.log"
        self._debug_log = root / "logs" / "debug.log"
        self._data = root / "data"
        self._unfinished = self._data / "first-start-unfinished"

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root.chmod(0o700)  # a restored backup may have lost its modes
        for folder in (self.conf.parent, self.console_log.parent, self._data):
            folder.mkdir(exist_ok=True)

    def discard_unfinished_first_start(self) -> None:
        """Neo4j may not open the stores of a first start that was cut short; they hold no one's data."""
        if not (self._data / "databases").exists():
            self._unfinished.touch()
        if self._unfinished.exists():
            self.password_file.unlink(missing_ok=True)
            for store in STORES:
                _remove(self._data / store)

    def debug_log_size(self) -> int:
        return self._debug_log.stat().st_size if self._debug_log.exists() else 0

    def messages(self, since: int) -> str:
        """Return what Neo4j has said in its latest run, which began with a debug log of this size."""
        debug = self._debug_log.read_bytes() if self._debug_log.exists() else b""
        recent = debug[since:] if since <= len(debug) else debug  # the log may have been rotated
        return (recent + self.console_log.read_bytes()).decode(errors="replace")

    def copy_transaction_logs(self) -> Path:
        copy = self.root / time.strftime("logs-before-recovery-%Y%m%d-%H%M%S")
        try:
            return Path(shutil.copytree(self._data / "transactions", copy))
        except OSError:
            _remove(copy)  # half a copy would only fill the disk further
            raise

    def saved_password(self) -> str | None:
        if not self.password_file.exists():
            return None
        self.password_file.chmod(0o600)
        return self.password_file.read_text(encoding="utf-8-sig", errors="replace").strip()

    def forget_users(self) -> None:
        """Remove the system database, which holds logins but no graphs, so that a password can be set."""
        for store in STORES:
            _remove(self._data / store / "system")
        _remove(self._data / "dbms")

    def finish_start(self, password: str) -> None:
        """Save the password only now that Neo4j has accepted it, so that the file is never wrong."""
        if not self.password_file.exists():
            write_private(self.password_file, password + "\n")
        self._unfinished.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    """Write a file that only its owner can read, whole or not at all."""
    draft = path.with_suffix(".draft")
    draft.touch(mode=0o600)
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
