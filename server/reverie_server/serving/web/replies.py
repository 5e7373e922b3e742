"""Messages as JSON, with a trace cut down to what a page can show."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from google.protobuf import json_format
from google.protobuf.message import Message

from reverie_protos.v1 import reverie_pb2 as pb

MAX_STEPS = 600
RIVALS = 8  # labels outside the scene whose figures a step keeps
_THINNING = 3  # odd, so that a search that flips between two states is still seen to


def as_json(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(
        message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )


def trimmed_trace(responses: Iterable[pb.TraceResponse]) -> dict[str, Any]:
    """Return evenly spaced steps, the first and the last among them, in bounded memory."""
    labels: list[str] = []
    places: dict[str, int] = {}
    kept: list[dict[str, Any]] = []
    total, stride = 0, 1
    for response in responses:
        if response.labels:
            labels = response.labels[:]
            places = {label: place for place, label in enumerate(labels)}
        for step in response.steps:
            if total % stride == 0:
                kept.append(_trimmed_step(step, labels, places))
            total += 1
            if len(kept) == MAX_STEPS:
                kept, stride = kept[::_THINNING], stride * _THINNING
    if (total - 1) % stride:
        kept.append(_trimmed_step(step, labels, places))
    return {"steps": kept, "total_steps": total, "scene": as_json(response.scene)}


def _trimmed_step(step: pb.Step, labels: list[str], places: dict[str, int]) -> dict[str, Any]:
    """Keep each vector's figures for the scene so far, and for the highest of the other labels."""
    brief = as_json(
        pb.Step(
            iteration=step.iteration,
            imagined=step.imagined,
            coherence=step.coherence,
            numbers=step.numbers,
            labels=step.labels,
        )
    )
    scene = [places[label] for label in step.imagined]
    for name, vector in step.vectors.items():
        values = np.array(vector.values)
        highest = np.argsort(-values, kind="stable")[: len(scene) + RIVALS].tolist()
        shown = scene + [place for place in highest if place not in scene][:RIVALS]
        figures = as_json(pb.Step.Vector(values=values[shown].tolist()))
        brief["vectors"][name] = {"labels": [labels[place] for place in shown], **figures}
    return brief
