"""Giving a new home, or a new compose stack, the demo graph."""

from pathlib import Path

from reverie_graph.corpus import read_corpus
from reverie_graph.store.graph_store import GraphStore

# The versions of earlier releases' demos, which any change by the user would have altered.
_EARLIER_DEMOS = {"7cee2b7b342006b1", "37f5aa1ae32a8d0e"}


def offer_demo(store: GraphStore, marker: Path) -> None:
    """Load the demo once, and renew an untouched earlier one. The marker keeps a dropped one away."""
    head = store.heads().get("demo")
    is_outdated = head and head.load.version in _EARLIER_DEMOS and not (head.pending or head.observed)
    if is_outdated or not (head or marker.exists()):
        demo = read_corpus(["demo"])
        store.publish("demo", demo.graph, source=demo.source)
    marker.touch()
