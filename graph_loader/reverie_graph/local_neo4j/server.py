"""Starts and stops the private Neo4j."""

import errno
import re
import secrets
import socket
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import filelock
import neo4j

from reverie_graph.local_neo4j.configuration import LOOPBACK, neo4j_conf
from reverie_graph.local_neo4j.errors import HomeInUse, LocalNeo4jError, PortInUse
from reverie_graph.local_neo4j.folder import Neo4jFolder, write_private
from reverie_graph.local_neo4j.jars import install_jars, pinned_jars
from reverie_graph.local_neo4j.java import Java, stop_leftovers, write_java_options
from reverie_graph.store.settings import Neo4jSettings

START_SECONDS = 600  # recovery after a crash in a large load is slow
# A write that meets a full disk can leave part of itself twice in the transaction log. Neo4j then refuses the
# log, or takes some of its bytes for the length of an array, which may have up to 2 GB.
_DAMAGED_LOG = re.compile(r"fail_on_corrupted_log_files=false|java\.lang\.OutOfMemoryError: Java heap space")
_CUT_DAMAGED_LOG = "internal.dbms.tx_log.fail_on_corrupted_log_files=false\n"
_RECOVERY_HEAP = "4g"
PORT_SECONDS = 1.0  # a killed Java holds its ports for a moment after it can no longer be recognised


class LocalNeo4j:
    """A Neo4j server on loopback, with a generated password, that keeps its files in `home`/neo4j."""

    def __init__(self, home: Path, bolt_port: int = 7687, browser_port: int = 7474) -> None:
        self.home = Path(home).expanduser().resolve()
        self.bolt_port = bolt_port
        self.browser_port = browser_port
        self._folder = Neo4jFolder(self.home / "neo4j")
        self._lock = filelock.FileLock(self._folder.lock, timeout=0, thread_local=False)
        self._java: Java | None = None
        self._said_before = 0  # the size of Neo4j's debug log when Java last started

    @property
    def settings(self) -> Neo4jSettings:
        """How to log in. The password exists from the first start onwards."""
        password = self._folder.saved_password()
        if password is None:
            raise LocalNeo4jError(f"{self.password_file} does not exist; `reverie up` makes it.")
        return self._settings(password)

    @property
    def browser_url(self) -> str:
        return f"http://{LOOPBACK}:{self.browser_port}/browser/?dbms=bolt://neo4j@{LOOPBACK}:{self.bolt_port}"

    @property
    def password_file(self) -> Path:
        return self._folder.password_file

    @property
    def log_file(self) -> Path:
        return self._folder.console_log

    @property
    def java_pid(self) -> int | None:
        return self._java.pid if self._java else None

    @property
    def running(self) -> bool:
        return self._java is not None and self._java.running

    def start(self) -> None:
        """Install Neo4j if need be, and return once it answers queries. A failure leaves nothing running."""
        if self.running:
            return
        self.stop()
        try:
            self._start()
        except OSError as error:
            self.stop()
            raise LocalNeo4jError(f"Cannot set up the private Neo4j: {error}") from error
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Return once Java has ended. The data is kept."""
        if not self._lock.is_locked:
            return
        try:
            if self._java:
                self._java.stop()
            stop_leftovers(self._folder)
        finally:
            self._java = None
            self._lock.release()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _start(self) -> None:
        folder = self._folder
        folder.create()
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise HomeInUse(
                f"Another `reverie up` is running on {self.home}. "
                "Use that one, stop it, or give this one its own REVERIE_HOME and ports."
            ) from None
        stop_leftovers(folder)
        self._check_ports()
        jars = install_jars(pinned_jars())
        self._configure(jars)
        folder.discard_unfinished_first_start()
        saved = folder.saved_password()
        password = saved or self._set_new_password()
        try:
            self._run(password)
        except LocalNeo4jError:
            if not (saved and _DAMAGED_LOG.search(folder.messages(self._said_before))):
                raise
            self._recover(jars, password)
            self._configure(jars)
            self._run(password)
        folder.finish_start(password)

    def _configure(self, jars: Sequence[Path], heap: str = "", more: str = "") -> None:
        write_java_options(self._folder, jars, heap)
        self._folder.conf.write_text(neo4j_conf(self.bolt_port, self.browser_port) + more, encoding="utf-8")

    def _run(self, password: str) -> None:
        folder = self._folder
        folders = [f"--home-dir={folder.root}", f"--config-dir={folder.conf.parent}"]
        self._said_before = folder.debug_log_size()
        self._java = Java(folder, ["org.neo4j.server.CommunityEntryPoint", *folders, "--console-mode"])
        self._wait_until_ready(self._settings(password))

    def _recover(self, jars: Sequence[Path], password: str) -> None:
        """Start once with leave to cut off the damaged end of the transaction log, and stop again."""
        assert self._java is not None
        self._java.stop()
        copy = self._folder.copy_transaction_logs()
        said = f"Neo4j could not read its transaction logs, as after a full disk. They are copied to {copy}."
        print(said, file=sys.stderr)
        self._configure(jars, _RECOVERY_HEAP, _CUT_DAMAGED_LOG)
        self._run(password)
        self._java.stop()
        print(
            "Neo4j has recovered everything before the damage, and cut off the rest. After a full disk, that "
            "is only the write that failed. Check `reverie graphs`, and then delete the copy.",
            file=sys.stderr,
        )

    def _settings(self, password: str) -> Neo4jSettings:
        return Neo4jSettings(
            f"bolt://{LOOPBACK}:{self.bolt_port}", "neo4j", password, "neo4j", str(self._folder.root)
        )

    def _check_ports(self) -> None:
        if self.bolt_port == self.browser_port:
            raise LocalNeo4jError(f"--bolt-port and --browser-port must differ; both are {self.bolt_port}.")
        for option, port in (("--bolt-port", self.bolt_port), ("--browser-port", self.browser_port)):
            if not 1 <= port <= 65535:
                raise LocalNeo4jError(f"{option} must be from 1 to 65535, not {port}.")
            deadline = time.monotonic() + PORT_SECONDS
            while problem := _port_problem(port):
                if time.monotonic() > deadline:
                    raise PortInUse(f"Port {port} {problem}. Choose another for Neo4j with {option}.")
                time.sleep(0.05)

    def _set_new_password(self) -> str:
        folder = self._folder
        folder.password_file.unlink(missing_ok=True)
        folder.forget_users()
        # A file keeps the password out of the process list; hex needs no quoting there.
        password = secrets.token_hex(16)
        write_private(folder.admin_arguments, f"dbms\nset-initial-password\n{password}\n")
        self._said_before = folder.debug_log_size()
        try:
            self._java = Java(folder, ["org.neo4j.cli.AdminTool", f"@{folder.admin_arguments}"])
            status = self._java.wait()
            self._java.stop()
        finally:
            folder.admin_arguments.unlink()
        if status != 0:
            raise self._failure("Neo4j's password could not be set")
        return password

    def _wait_until_ready(self, settings: Neo4jSettings) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not self._answers(settings):
            if not self.running:
                raise self._failure("Neo4j stopped while starting")
            if time.monotonic() > deadline:
                raise self._failure(f"Neo4j did not answer within {START_SECONDS} s")
            time.sleep(0.1)

    def _answers(self, settings: Neo4jSettings) -> bool:
        try:
            socket.create_connection((LOOPBACK, self.browser_port), timeout=1).close()  # it opens last
            with (
                neo4j.GraphDatabase.driver(
                    settings.uri, auth=(settings.username, settings.password)
                ) as driver,
                driver.session(database=settings.database) as session,
            ):
                session.run("RETURN 1").consume()
        except neo4j.exceptions.AuthError:
            raise LocalNeo4jError(
                f"Neo4j refuses the password in {self.password_file}. If you changed it, write the new one "
                "there; or delete that file to have a new one made. Your graphs are kept either way."
            ) from None
        except neo4j.exceptions.Neo4jError as error:
            raise self._failure(f"Neo4j started, but cannot open its database ({error.code})") from None
        except (OSError, neo4j.exceptions.DriverError):
            return False
        return True

    def _failure(self, what: str) -> LocalNeo4jError:
        """Quote the root cause from Java's output: the last line that is not part of a stack trace."""
        log = self._folder.messages(self._said_before)
        causes = re.findall(
            r"^(?:Caused by: |Invalid |Error occurred .*\n|.* ERROR ).*", log, flags=re.MULTILINE
        )
        cause = (causes or log.strip().splitlines() or ["it left no message"])[-1]
        cause = " ".join(cause.removeprefix("Caused by: ").split())[:300].rstrip(".")
        return LocalNeo4jError(f"{what}: {cause}. Its logs are in {self.log_file.parent}.")


def _port_problem(port: int) -> str | None:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError as error:
        return "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
    return None
