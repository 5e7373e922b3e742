"""An exported graph, and the forms that other tools read."""

import csv
from array import array
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, NamedTuple

from reverie.results import GraphInfo, Label
from reverie.text import printable, spreadsheet_cell
from reverie_protos.v1 import reverie_pb2 as pb

if TYPE_CHECKING:
    import networkx


class Edge(NamedTuple):
    source: str
    target: str
    p: float  # P(target | source)
    images: int  # that hold both


class Subgraph:
    """A neighbourhood or a whole graph: its labels, and every edge among them."""

    graph: GraphInfo

    def __init__(self) -> None:
        self.labels: list[Label] = []
        self._sources, self._targets, self._images = array("i"), array("i"), array("i")

    def __repr__(self) -> str:
        return f"<Subgraph of {self.graph.name!r}: {len(self.labels):,} labels, {len(self._sources):,} edges>"

    def add(self, message: pb.ExportResponse) -> None:
        """Take in the next message of an export."""
        if message.HasField("graph"):
            self.graph = GraphInfo.from_message(message.graph)
        self.labels += (Label(label.name, label.images) for label in message.labels)
        self._sources.extend(message.sources[:])
        self._targets.extend(message.targets[:])
        self._images.extend(message.images[:])

    def edges(self) -> Iterator[Edge]:
        return map(Edge._make, self._edges([label.name for label in self.labels]))

    def to_networkx(self) -> "networkx.DiGraph":
        """Return a DiGraph whose nodes have `images`, and whose edges have `p` and `images`."""
        return self._digraph([label.name for label in self.labels])

    def write_graphml(self, file: IO[bytes]) -> None:
        """Write the DiGraph as GraphML. Characters that XML cannot hold are spelt out."""
        import networkx

        networkx.write_graphml(self._digraph([printable(label.name) for label in self.labels]), file)

    def write_csv(self, file: IO[str]) -> None:
        """Write a row for each edge. A label that looks like a formula gets a leading apostrophe."""
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(Edge._fields)
        writer.writerows(self._edges([spreadsheet_cell(label.name) for label in self.labels]))

    def _edges(self, names: list[str]) -> Iterator[tuple[str, str, float, int]]:
        for source, target, images in zip(self._sources, self._targets, self._images, strict=True):
            yield names[source], names[target], images / self.labels[source].images, images

    def _digraph(self, names: list[str]) -> "networkx.DiGraph":
        import networkx  # the light client does not require it

        digraph = networkx.DiGraph(name=printable(self.graph.name), version=self.graph.version)
        for name, label in zip(names, self.labels, strict=True):
            digraph.add_node(name, images=label.images)
        digraph.add_edges_from((a, b, {"p": p, "images": images}) for a, b, p, images in self._edges(names))
        return digraph
