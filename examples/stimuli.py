"""Write matched congruent and incongruent scenes to CSV, for an experiment on scene context.

python examples/stimuli.py [FILE.csv]

Each context is shown twice: with the object that it predicts, and with an odd one that is about as common.
"""

import csv
import math
import sys
from pathlib import Path

from reverie import Client, ReverieError
from reverie.text import spreadsheet_cell

CUES = ["keyboard", "cheese", "arrow", "hammer", "elephant", "bed"]
RIVALS = 40  # labels of the nearest frequency, among which the odd one is sought


def stimuli(client: Client) -> list[dict[str, object]]:
    images = {label.name: label.images for label in client.labels(limit=1_000_000)}
    rows = []
    for item, cue in enumerate(CUES, 1):
        context = client.imagine(cue, size=4, seed=1).labels
        expected = client.predict(context, 1)[0].label
        others = sorted(images.keys() - {*context, expected})
        rivals = sorted(others, key=lambda label: abs(math.log(images[label] / images[expected])))[:RIVALS]
        bits = {label: client.surprise([*context, label]).labels[label] for label in (expected, *rivals)}
        # The nearest in frequency, among the oddest quarter.
        odd = min(sorted(rivals, key=bits.get)[-RIVALS // 4 :], key=rivals.index)
        for condition, target in ("congruent", expected), ("incongruent", odd):
            labels = {"context": spreadsheet_cell("; ".join(context)), "target": spreadsheet_cell(target)}
            figures = {"target_images": images[target], "surprise_bits": round(bits[target], 2)}
            rows.append({"item": item, "condition": condition, **labels, **figures})
    return rows


def main(path: str = "stimuli.csv") -> None:
    with Client(graph="demo") as client:
        rows = stimuli(client)
    with Path(path).open("x", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    print(f"Wrote {len(rows)} stimuli to {path}.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except (ReverieError, OSError) as error:
        sys.exit(str(error))
