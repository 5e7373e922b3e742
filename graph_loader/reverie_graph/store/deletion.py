"""Deleting loads and changes that are no longer current, and nothing that is not Reverie's own."""

from typing import Any

from neo4j import Transaction

from reverie_graph.store.claim import Claim, lock_head
from reverie_graph.store.writer import RELATIONSHIPS_A_BATCH, Progress

_NODES_A_STEP = 2000

# Images go first, as they point at rows.
_OWN_RELATIONSHIPS = {"ReverieImage": "HAS_LABEL", "ReverieRow": "CO_OCCURS"}

_IN_RANGE = """
MATCH (node:{kind} {{load: $load}}) USING INDEX node:{kind}(load, index)
WHERE $first <= node.index < $end
"""
_LAST_INDEX = _IN_RANGE + "RETURN coalesce(max(node.index), -1)"
_DELETE_RELATIONSHIPS = (
    _IN_RANGE
    + """
WITH node
MATCH (node)-[own:{type}]->(row:ReverieRow) WHERE row.load + '' = $load
WITH own LIMIT $limit
DELETE own
RETURN count(*)
"""
)

# A relationship that is left was made by someone else, and needs both its ends: such a node is retired.
_DELETE_NODE = """
WITH node, EXISTS {{ (node)--() }} AS linked
FOREACH (_ IN CASE WHEN linked THEN [1] ELSE [] END |
    SET node:ReverieRetired, node.graph = $graph REMOVE node:{kind}, node.load, node.index)
FOREACH (_ IN CASE WHEN linked THEN [] ELSE [1] END | DELETE node)
"""
_DELETE_NODES = _IN_RANGE + _DELETE_NODE
_DELETE_LOAD = "MATCH (node:{kind} {{id: $load}})" + _DELETE_NODE
_DELETE_HISTORY = "MATCH (node:{kind} {{load: $load}})" + _DELETE_NODE
_DELETE_CHANGES = (
    """
MATCH (node:{kind}) WHERE node.graph = $graph AND node.sequence <= $until
WITH node LIMIT $limit
"""
    + _DELETE_NODE
    + "RETURN count(*)"
)
_DELETE_UNLINKED = "MATCH (node:ReverieRetired {graph: $graph}) WHERE NOT (node)--() DELETE node"


def delete_load(claim: Claim, load: str, phase: str, progress: Progress) -> None:
    """Delete in batches, the :ReverieLoad last, so that the next claim finds whatever a crash leaves."""

    def run(query: str, **parameters: Any) -> list[int]:
        return claim.write(lambda tx: tx.run(query, parameters, load=load, graph=claim.graph).value())

    steps = []
    for kind, type in _OWN_RELATIONSHIPS.items():
        [last] = run(_LAST_INDEX.format(kind=kind), first=0, end=2**62)
        for query in _DELETE_RELATIONSHIPS, _DELETE_NODES:
            steps += [
                (query.format(kind=kind, type=type), first) for first in range(0, last + 1, _NODES_A_STEP)
            ]
    for done, (query, first) in enumerate(steps):
        progress(phase, done, len(steps))
        while run(query, first=first, end=first + _NODES_A_STEP, limit=RELATIONSHIPS_A_BATCH) == [
            RELATIONSHIPS_A_BATCH
        ]:
            pass
    run(_DELETE_HISTORY.format(kind="ReverieHistory"))
    run(_DELETE_LOAD.format(kind="ReverieLoad"))
    run(_DELETE_UNLINKED)
    progress(phase, len(steps), len(steps))


def retire_changes(claim: Claim) -> None:
    """Delete the changes that the current load holds, or did away with. With no load, that is all of them."""

    def work(tx: Transaction) -> int:
        head = lock_head(tx, claim.graph)  # an observer may be looking at these nodes
        until = head.load.sequence if head else 2**62
        query = _DELETE_CHANGES.format(kind="ReverieObservation")
        [deleted] = tx.run(query, graph=claim.graph, until=until, limit=_NODES_A_STEP).value()
        return int(deleted)

    while claim.write(work) == _NODES_A_STEP:
        pass
