"""Solver parameters, which travel as protobuf Values."""

import numbers
from typing import Any

from google.protobuf.struct_pb2 import Value

ParameterValue = bool | int | float | str


def plain(value: Any) -> Any:
    """Return a numpy scalar as Python's own. The light client does not import numpy to tell."""
    return value.item() if getattr(value, "shape", None) == () else value


def write_value(message: Value, value: object) -> None:
    value = plain(value)
    if isinstance(value, bool):
        message.bool_value = value
    elif isinstance(value, numbers.Real):
        message.number_value = float(value)
    elif isinstance(value, str):
        message.string_value = value
    else:
        raise TypeError("it must be a number, a bool or a string")


def read_value(message: Value) -> ParameterValue:
    """Return the value. The wire has one kind of number, so a whole one comes back as an int."""
    kind = message.WhichOneof("kind")
    if kind == "number_value":
        number = message.number_value
        return int(number) if number.is_integer() else number
    return message.bool_value if kind == "bool_value" else message.string_value
