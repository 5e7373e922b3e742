"""Write matched congruent and incongruent scenes to CSV, with pictures, for an experiment on context.

python examples/stimuli.py [FILE.csv] [--graph demo] [--items 6] [--seed 1] [--cue LABEL]...

Each context is shown twice: with an object that it calls for, and with an odd one that is about as common.
No target is used twice. The pictures go in a folder that is named after the file.
"""

import argparse
import csv
import random
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reverie import Client, Layout, ReverieError
from reverie.text import spreadsheet_cell

LEAST_IMAGES = 10  # rarer labels have unreliable counts
MOST_SHARE = 0.1  # of all images; a commoner label fits anywhere
LEAST_LIFT = 3  # the context must make its target this many times likelier
MOST_RATIO = 1.2  # between the two targets' frequencies
ODD_BITS = 2  # an incongruent target has more surprise than this, and a congruent one under 1


class Row(NamedTuple):
    context: tuple[str, ...]
    target: str
    bits: float
    layout: Layout


def items(client: Client, images: dict[str, int], cues: list[str], seed: int) -> Iterator[tuple[Row, Row]]:
    """Yield a congruent and an incongruent row for each cue that has both, among the targets in `images`."""
    unused, contexts = dict(images), set()
    for cue in cues:
        context = client.imagine(cue, size=4, seed=seed).labels
        if frozenset(context) in contexts:
            continue
        expected = client.predict(context, 5, rank="telling", allow=list(unused))
        fitting = (
            row(client, context, each.label) for each in expected if each.p > LEAST_LIFT * each.base_rate
        )
        for congruent in (each for each in fitting if each and each.bits < 1):
            count = images[congruent.target]
            matched = [label for label, n in unused.items() if max(n, count) <= MOST_RATIO * min(n, count)]
            rivals = client.predict(context, len(matched), allow=matched)
            least_raised = sorted(rivals, key=lambda each: each.p / each.base_rate)[:10]
            odd = (row(client, context, each.label) for each in least_raised)
            if incongruent := next((each for each in odd if each and each.bits > ODD_BITS), None):
                del unused[congruent.target], unused[incongruent.target]
                contexts.add(frozenset(context))
                yield congruent, incongruent
                break


def row(client: Client, context: tuple[str, ...], target: str) -> Row | None:
    """Put the target among the context's objects, which stay put. It must be a thing with a shape."""
    fixed = {each.id: each.box for each in client.layout(context).objects}
    layout = client.layout([*context, target], pinned=fixed)
    if not any(each.label == target and each.sort == "thing" and each.drawing for each in layout.objects):
        return None
    return Row(context, target, client.surprise([*context, target]).labels[target], layout)


def write(path: Path, pairs: list[tuple[Row, Row]], images: dict[str, int]) -> None:
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["item", "condition", "context", "target", "target_images", "surprise_bits", "picture"]
        )
        folder = path.with_name(f"{path.stem}-pictures")
        folder.mkdir(exist_ok=True)
        for item, pair in enumerate(pairs, 1):
            for condition, (context, target, bits, layout) in zip(
                ("congruent", "incongruent"), pair, strict=True
            ):
                picture = f"{folder.name}/{item:03}-{condition}.svg"
                with (path.parent / picture).open("x", encoding="utf-8") as drawing:
                    drawing.write(layout.to_svg())
                labels = map(spreadsheet_cell, ("; ".join(context), target))
                writer.writerow([item, condition, *labels, images[target], round(bits, 2), picture])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", nargs="?", type=Path, default=Path("stimuli.csv"))
    parser.add_argument("--graph", default="demo")
    parser.add_argument("--items", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cue", action="append", help="may repeat; by default, cues are drawn at random")
    args = parser.parse_args()
    if args.items < 1:
        parser.error("--items must be 1 or more")
    with Client(graph=args.graph) as client:
        labels = client.labels(limit=100_000)
        most = max(MOST_SHARE * next(each.images for each in client.graphs() if each.name == args.graph), 30)
        images = {label.name: label.images for label in labels if LEAST_IMAGES <= label.images <= most}
        cues = args.cue or random.Random(args.seed).sample(sorted(images), len(images))
        pairs = list(islice(items(client, images, cues, args.seed), args.items))
    write(args.path, pairs, images)
    print(f"Wrote {len(pairs)} items to {args.path}, each with two rows and two pictures.")
    if len(pairs) < args.items:
        sys.exit(f"{args.items} were asked for, but no other cue has two matched targets.")


if __name__ == "__main__":
    try:
        main()
    except (ReverieError, OSError) as error:
        sys.exit(str(error))
