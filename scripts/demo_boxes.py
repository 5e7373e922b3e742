"""Give the demo's images their boxes, by varying the typical ones of demo_boxes.txt.

    python scripts/demo_boxes.py

It rewrites the boxes in demo.jsonl, and keeps the images and their labels.
"""

import json
import random
import re
from collections import defaultdict
from pathlib import Path

TYPICAL = Path(__file__).with_suffix(".txt")
DEMO = Path(__file__).parents[1] / "graph_loader" / "reverie_graph" / "demo.jsonl"

ZOOM = 0.85, 1.1  # of the whole scene
PAN = 0.07
WOBBLE = 0.06  # of each edge, as a share of its box


def typical_boxes():
    """Return {image number: {label: box}}."""
    boxes, numbers = defaultdict(dict), []
    for line in TYPICAL.read_text("utf-8").splitlines():
        if heading := re.match(r"\[(.*)\]", line):
            spans = [span.split("-") for span in heading[1].split(",")]
            numbers = [number for span in spans for number in range(int(span[0]), int(span[-1]) + 1)]
        elif line and not line.startswith("#"):
            for entry in line.split(";"):
                label, *corners = entry.strip().rsplit(" ", 4)
                for number in numbers:
                    boxes[number][label] = [int(corner) / 100 for corner in corners]
    return boxes


def photograph(boxes, rng):
    """Return the boxes as one camera might have framed them. What ran off the picture still does."""
    zoom, pans, mirrored = rng.uniform(*ZOOM), [rng.uniform(-PAN, PAN) for _ in "xy"], rng.random() < 0.5

    def seen(low, high, pan):
        def moved(edge):
            wobble = rng.uniform(-WOBBLE, WOBBLE) * (high - low)
            return edge if edge in (0, 1) else 0.5 + zoom * (edge + wobble - 0.5) + pan

        start, end = moved(low), moved(high)
        return min(max(start, 0), 1 - (high - low) / 2), max(min(end, 1), (high - low) / 2)

    varied = {}
    for label, box in boxes.items():
        (left, right), (top, bottom) = seen(*box[::2], pans[0]), seen(*box[1::2], pans[1])
        if mirrored:
            left, right = 1 - right, 1 - left
        varied[label] = [[round(corner, 3) for corner in (left, top, right, bottom)]]
    return varied


def demo_text():
    typical, lines = typical_boxes(), []
    for number, line in enumerate(DEMO.read_text("utf-8").splitlines(), 1):
        image = json.loads(line)
        boxes = {label: typical[number][label] for label in image["labels"]}
        lines.append(json.dumps(image | {"boxes": photograph(boxes, random.Random(number))}) + "\n")
    return "".join(lines)


if __name__ == "__main__":
    DEMO.write_text(demo_text(), "utf-8")
