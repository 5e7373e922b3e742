"""The small corpus that tests use as their "demo", so that editing the real one changes no expectation."""

import json
from pathlib import Path

SMALL_DEMO = Path(__file__).with_name("small_demo.jsonl")  # model-labelled
IMAGES = [json.loads(line) for line in SMALL_DEMO.read_text("utf-8").splitlines()]
ROWS = [[image["id"], *image["labels"]] for image in IMAGES]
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
