"""People's own Cypher, kept from changing anything by mistake. This is no defence against an attacker."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time

from reverie_graph.errors import StoreError
from reverie_graph.store.connection import Connection, Refused

_READ_ONLY = "Only queries that read are run here. Graphs change through `reverie load` and `reverie drop`."
_LOOKS_ONLY = re.compile(r"dbms\.(components|info|list|show|queryJmx)|db\.info")


def run_read_only(
    connection: Connection, cypher: str, parameters: Mapping[str, Any]
) -> tuple[list[str], list[list[Any]]]:
    if not cypher.strip():
        raise StoreError("The query is empty.")
    try:
        _refuse_administration(connection, cypher, parameters)
        # A session that only reads refuses changes to data, schema and users.
        with connection.session() as session:
            result = session.run(cypher, dict(parameters))
            return list(result.keys()), [[_plain(value) for value in record] for record in result]
    except Refused as refusal:
        if refusal.code.endswith("AccessMode"):
            raise StoreError(_READ_ONLY) from refusal
        raise
    except (OverflowError, TypeError) as error:
        raise StoreError(f"A value cannot pass between Python and Cypher: {error}") from error


def _refuse_administration(connection: Connection, cypher: str, parameters: Mapping[str, Any]) -> None:
    """Refuse what acts on the server yet passes a read session, such as ending a load's transaction."""
    explain = "EXPLAIN " + re.sub(r"^\s*PROFILE\b", "", cypher, flags=re.IGNORECASE)
    try:
        with connection.session() as session:
            summary = session.run(explain, dict(parameters)).consume()
    except Refused as refusal:
        if refusal.code.endswith("SyntaxError"):
            return  # the query itself will fail too, with the right column in its message
        raise
    steps = [summary.plan] if summary.plan else []
    for step in steps:
        steps += step.get("children", [])
        operator, details = step["operatorType"], step["args"].get("Details", "")
        server_procedure = summary.query_type == "s" and operator.startswith("ProcedureCall")
        if operator.startswith("Terminate") or (server_procedure and not _LOOKS_ONLY.match(details)):
            raise StoreError(_READ_ONLY)


def _plain(value: Any) -> Any:
    """Return a Cypher value as something that strict JSON can hold."""
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else json.dumps(value)
        case Node():
            return {"labels": sorted(value.labels), "properties": _plain(dict(value))}
        case Relationship():
            return {"type": value.type, "properties": _plain(dict(value))}
        case Path():
            return {"nodes": _plain(value.nodes), "relationships": _plain(value.relationships)}
        case Date() | Time() | DateTime() | Duration():
            return value.iso_format()
        case Point():
            return {"srid": value.srid, "coordinates": _plain(list(value))}
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple() | bytes() | bytearray():
            return [_plain(item) for item in value]
    return str(value)
