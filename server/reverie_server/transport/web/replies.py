"""The service's responses as JSON, with what the page needs beside them."""

from collections.abc import Mapping
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from reverie import Layout
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.transport.web.traces import Json, trimmed_trace


def reply(request: Message, response: Any, query: Mapping[str, str]) -> Json:
    """Return a call's response as JSON, with drawings of its layouts in the query's `style` and `names`."""

    def drawn(layout: pb.Layout) -> str:
        return Layout.from_message(layout).to_svg(query.get("style", "picture"), query.get("names") != "no")

    match request:
        case pb.TraceRequest():
            trace, scene = trimmed_trace(response, request.request.cues)
            return trace | {"scene": as_json(scene)}
        case pb.LayOutRequest():
            return as_json(response) | {"svg": drawn(response.layout)}
        case pb.ImagineRequest(layout=True):
            others = [drawn(scene.layout) for scene in response.scene.alternatives]
            return as_json(response) | {"svg": drawn(response.scene.layout), "svgs": others}
        case pb.ElaborateRequest() if response.scene.HasField("layout"):
            return as_json(response) | {"svg": drawn(response.scene.layout)}
        case pb.WanderRequest() if request.options.layout:
            return as_json(response) | {"svgs": [drawn(scene.layout) for scene in response.scenes]}
        case _:
            return as_json(response)


def as_json(message: Message) -> Json:
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
