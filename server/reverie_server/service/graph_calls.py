"""The calls that need one graph and nothing more. They are found by their annotations, so no list names them.

A function of these modules is the call X of the .proto if it takes a graph, a `pb.XRequest` and a Call, and
returns a `pb.XResponse`.
"""

from collections.abc import Callable
from inspect import get_annotations, getmembers, isfunction
from typing import Any

from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.graphs.graph import Graph
from reverie_server.runtime.call import Call
from reverie_server.service import daydreams, elaboration, inspection, layouts, prediction, words

GraphCall = Callable[[Graph, Any, Call], Any]

_NAMES: dict[tuple[object, ...], str] = {
    (Graph, getattr(pb, method.input_type.name), Call, getattr(pb, method.output_type.name)): method.name
    for method in pb.DESCRIPTOR.services_by_name["Reverie"].methods
}
GRAPH_CALLS: dict[str, GraphCall] = {
    name: function
    for module in (daydreams, elaboration, inspection, layouts, prediction, words)
    for _, function in getmembers(module, isfunction)
    if (name := _NAMES.get(tuple(get_annotations(function).values())))
}
