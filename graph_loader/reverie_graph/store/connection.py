"""The Neo4j driver, set to fail quickly and to raise only Reverie's errors."""

import asyncio
import logging
import random
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import (
    ConfigurationError,
    ConnectionAcquisitionTimeoutError,
    GqlError,
    IncompleteCommit,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from reverie_graph.errors import DiskFull, StoreError, StoreUnavailable
from reverie_graph.store.settings import Neo4jSettings

T = TypeVar("T")

CONNECT_SECONDS = 4.0
TRANSACTION_SECONDS = 60.0  # also the longest that a frozen loader can keep a graph locked
LOGIN_PAUSE_SECONDS = 10.0
RETRY_SECONDS = 30.0  # long enough for a cluster to elect another leader
READ_RETRY_SECONDS = 2.0  # a caller is waiting, and servers read again by themselves
RESERVE_BYTES = 50_000_000  # a write that fills the disk can leave a log that Neo4j cannot recover from

_BAD_LOGIN = ("Unauthorized", "AuthenticationRateLimit", "CredentialsExpired")
_ELSEWHERE = (
    "DatabaseUnavailable",
    "NotALeader",
    "ForbiddenOnReadOnlyDatabase",
)  # only a cluster mends these

# The driver logs each failure that it also raises, which would otherwise reach standard error.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Refused(StoreError):
    """Neo4j answered with an error, whose status code is `code`."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class CommitUnknown(StoreUnavailable):
    """The reply to a commit was lost, so it may or may not have happened."""


def _check_uri(uri: str) -> None:
    """Raise ValueError for what the driver would accept now, only to fail obscurely later."""
    parts = urlsplit(uri)
    if parts.scheme.partition("+")[0] not in ("bolt", "neo4j") or not parts.hostname or parts.port == 0:
        raise ValueError


class Connection:
    """A thread-safe pool. It connects on first use, and again by itself after Neo4j was away."""

    def __init__(self, settings: Neo4jSettings) -> None:
        self._settings = settings
        self._next_login = 0.0
        self._lock = threading.Lock()
        self._users, self._closed = 0, False
        try:
            _check_uri(settings.uri)
            self._driver = neo4j.GraphDatabase.driver(
                settings.uri,
                auth=(settings.username, settings.password),
                connection_timeout=CONNECT_SECONDS,
                connection_acquisition_timeout=CONNECT_SECONDS,
                liveness_check_timeout=1.0,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (ConfigurationError, ValueError):
            # The driver's own message may repeat a password typed into the URI.
            raise StoreError(
                f"Cannot use {settings.describe()}: NEO4J_URI should look like bolt://HOST:7687 or "
                "neo4j://HOST:7687, with the login in NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        self.routed = isinstance(self._driver, neo4j.Neo4jDriver)

    def close(self) -> None:
        """Close now, or when the last session ends: the driver must not be closed under another thread."""
        with self._lock:
            self._closed = True
            if not self._users:
                self._driver.close()

    @contextmanager
    def _in_use(self) -> Iterator[neo4j.Driver]:
        with self._lock:
            if self._closed:
                raise StoreUnavailable(f"The connection to {self._settings.describe()} was closed.")
            self._users += 1
        try:
            yield self._driver
        finally:
            with self._lock:
                self._users -= 1
            if self._closed:
                self.close()

    @contextmanager
    def session(self, *, leader: bool = False) -> Iterator[neo4j.Session]:
        """Open a session that only reads, or one on a cluster's leader, which may write and never lags."""
        if time.monotonic() < self._next_login:
            raise self._bad_login()
        mode = neo4j.WRITE_ACCESS if leader else neo4j.READ_ACCESS
        try:
            with (
                self._in_use() as driver,
                driver.session(
                    database=self._settings.database, default_access_mode=mode, fetch_size=-1
                ) as session,
            ):
                try:
                    yield session
                except KeyboardInterrupt:
                    # A session hangs up for this error alone. After any other, it waits for its reply.
                    raise asyncio.CancelledError from None
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        except Neo4jError as error:
            raise self._from_server(error) from error
        except (GqlError, ValueError, OSError) as error:  # the last two: bad text, names or sockets
            raise self._from_driver(error) from error

    def read(
        self,
        cypher: str,
        parameters: Mapping[str, Any],
        convert: Callable[[neo4j.Record], T],
        *,
        leader: bool = False,
    ) -> list[T]:
        """Run a query in one round trip, converting each record as it arrives."""

        def attempt(session: neo4j.Session) -> list[T]:
            result = session.run(neo4j.Query(cypher, timeout=TRANSACTION_SECONDS), dict(parameters))
            return [convert(record) for record in result]

        return self._retrying(attempt, leader, READ_RETRY_SECONDS)

    def write(self, work: Callable[[neo4j.Transaction], T], seconds: float = TRANSACTION_SECONDS) -> T:
        """Commit `work`, which may be run more than once."""

        def attempt(session: neo4j.Session) -> T:
            tx = session.begin_transaction(timeout=seconds)  # left to the session if `work` fails
            result = work(tx)
            tx.commit()
            return result

        self._check_room()
        return self._retrying(attempt, True, RETRY_SECONDS)

    def run(self, cypher: str, parameters: Mapping[str, Any]) -> list[list[Any]]:
        """Commit one query in one round trip. It must be harmless to repeat."""
        query = neo4j.Query(cypher, timeout=TRANSACTION_SECONDS)
        self._check_room()
        return self._retrying(
            lambda session: session.run(query, dict(parameters)).values(), True, RETRY_SECONDS
        )

    def _check_room(self) -> None:
        if folder := self._settings.disk:
            try:
                free = shutil.disk_usage(folder).free
            except OSError as error:
                raise StoreError(
                    f"Cannot see how full Neo4j's disk is (REVERIE_NEO4J_DISK): {error}"
                ) from None
            if free < RESERVE_BYTES:
                raise DiskFull(
                    f"The disk of {folder} is nearly full, with {free / 1e6:.0f} MB free, so this was not "
                    f"written. Neo4j needs a reserve of {RESERVE_BYTES / 1e6:.0f} MB. Make room first."
                )

    def _retrying(self, attempt: Callable[[neo4j.Session], T], leader: bool, seconds: float) -> T:
        """Try again after what may pass. The driver's own loop would also wait for a server that is down."""
        give_up, pause = None, 0.1
        while True:
            try:
                with self.session(leader=leader) as session:
                    return attempt(session)
            except StoreError as error:
                give_up = give_up or time.monotonic() + seconds
                if not self._may_pass(error.__cause__) or time.monotonic() > give_up:
                    raise
            time.sleep(random.uniform(0, pause))
            pause = min(2 * pause, 1.0)

    def _may_pass(self, cause: BaseException | None) -> bool:
        """A commit whose reply was lost raises none of these, but IncompleteCommit."""
        if isinstance(cause, Neo4jError):
            return cause.is_retryable() and (self.routed or not (cause.code or "").endswith(_ELSEWHERE))
        return self.routed and isinstance(cause, SessionExpired)

    def _from_server(self, error: Neo4jError) -> StoreError:
        code, where = error.code or "", self._settings.describe()
        if code.endswith(_BAD_LOGIN):
            # A few wrong passwords lock the user out for everyone, so a poller must not keep trying.
            self._next_login = time.monotonic() + LOGIN_PAUSE_SECONDS
            return self._bad_login()
        if code.endswith("DatabaseNotFound"):
            return Refused(f"Neo4j cannot find {where}. Check NEO4J_DATABASE.", code)
        if error.is_retryable() and not code.endswith("ReadOnlyDatabase"):
            return StoreUnavailable(f"Neo4j cannot serve {where} now: {error.message}")
        if code.startswith("Neo.DatabaseError.") and ".Statement." not in code:
            advice = "If its disk is full, make room and restart it; otherwise see its logs."
            return Refused(f"Neo4j failed in {where}. {advice} It said: {error.message}", code)
        return Refused(f"Neo4j refused: {error.message}", code)

    def _from_driver(self, error: Exception) -> StoreError:
        where = self._settings.describe()
        if isinstance(error, IncompleteCommit):
            return CommitUnknown(f"Neo4j stopped answering during a write to {where}.")
        cause = str(error).strip().rpartition("\n")[2]
        if isinstance(
            error, ServiceUnavailable | SessionExpired | ConnectionAcquisitionTimeoutError | OSError
        ):
            return StoreUnavailable(f"Neo4j does not answer for {where}: {cause}")
        return StoreError(f"Cannot use {where}: {cause}")

    def _bad_login(self) -> StoreError:
        return StoreError(
            f"Neo4j refused the login of {self._settings.username!r} to {self._settings.describe()}: the "
            "password is wrong or has expired. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        )
