"""Where a Neo4j database is, and how to log in."""

import os
import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Neo4jSettings:
    uri: str
    username: str = "neo4j"
    password: str = field(default="", repr=False)
    database: str | None = None  # the user's home database
    disk: str | None = None  # a folder on the disk that Neo4j writes to, if this process can see it

    @classmethod
    def from_environment(cls) -> "Neo4jSettings | None":
        """Read the NEO4J_* variables; an empty one counts as unset. Return None without NEO4J_URI."""
        uri = os.environ.get("NEO4J_URI", "").strip()
        if not uri:
            return None
        return cls(
            uri=uri,
            username=os.environ.get("NEO4J_USERNAME") or cls.username,
            password=os.environ.get("NEO4J_PASSWORD", ""),
            database=os.environ.get("NEO4J_DATABASE") or None,
            disk=os.environ.get("REVERIE_NEO4J_DISK") or None,
        )

    def describe(self) -> str:
        """Name the database for people, leaving out any login or query typed into the URI."""
        address = re.sub(r"^(\w[\w+.-]*://)?.*@", r"\1", self.uri, flags=re.DOTALL).partition("?")[0]
        return (
            f"database '{self.database}' at {address}" if self.database else f"the home database at {address}"
        )

    def __repr__(self) -> str:
        return f"<Neo4jSettings: {self.describe()} as '{self.username}'>"
