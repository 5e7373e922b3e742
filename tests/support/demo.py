"""What the packaged corpus holds."""

import json
from importlib.resources import files

_LINES = (files("reverie_graph") / "demo.jsonl").read_text("utf-8").splitlines()
ROWS = [[image["id"], *image["labels"]] for image in map(json.loads, _LINES)]
SCENES = [set(labels) for _, *labels in ROWS]

# Each word of two senses, with a label that marks each sense.
TWO_SENSES = {
    "bank": ("river", "money"),
    "bat": ("ball", "wing"),
    "bow": ("arrow", "ribbon"),
    "bulb": ("lamp", "soil"),
    "crane": ("building", "bird"),
    "iron": ("ironing board", "golf ball"),
    "mouse": ("keyboard", "cheese"),
    "nail": ("hammer", "finger"),
    "pitcher": ("ball", "glass"),
    "plane": ("sky", "wood"),
    "ring": ("diamond", "boxer"),
    "seal": ("sea", "wax"),
    "tank": ("fish", "soldier"),
    "trunk": ("tree", "elephant"),
}
