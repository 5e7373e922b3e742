"""The service's responses as JSON, with what the page needs beside them."""

from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from reverie import Layout
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.transport.web.traces import Json, trimmed_trace


def reply(request: Message, response: Any) -> Json:
    """Return a call's response as JSON. One with a layout also has its drawing, as `svg`."""
    match request:
        case pb.TraceRequest():
            trace, scene = trimmed_trace(response, request.request.cues)
            return trace | {"scene": as_json(scene)}
        case pb.LayOutRequest():
            return as_json(response) | {"svg": Layout.from_message(response.layout).to_svg("boxes")}
        case pb.ImagineRequest(layout=True):
            return as_json(response) | {"svg": Layout.from_message(response.scene.layout).to_svg("boxes")}
        case _:
            return as_json(response)


def as_json(message: Message) -> Json:
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
