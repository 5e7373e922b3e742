"""How well formed imagined layouts are, and how like unseen pictures.

    python -m benchmarks.layout vrd.csv coco.csv.gz

docs/methods/layout.md explains the measures. A picture is {label: its boxes, the largest first}.
"""

import argparse
from collections import Counter, defaultdict
from itertools import combinations, pairwise, permutations
from pathlib import Path

import numpy as np

from reverie_graph.corpus import read_corpus
from reverie_graph.graph import BOX_SCALE
from reverie_server import Engine

SIZES = range(3, 9)  # labels in an unseen picture
ENOUGH_IMAGES = 20
SEEDS = range(5)


def pictures_of(graph):
    has_label, boxes = graph.images.has_label, graph.images.boxes
    corners, bounds = (boxes.corners / BOX_SCALE).tolist(), boxes.bounds.tolist()
    names = [graph.labels[index] for index in has_label.indices]
    return [
        {names[link]: found for link in range(*span) if (found := corners[bounds[link] : bounds[link + 1]])}
        for span in pairwise(has_label.indptr.tolist())
    ]


def area(box):
    return (box[2] - box[0]) * (box[3] - box[1])


def shared(a, b):
    return max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)


def overlap(a, b):
    return shared(a, b) / (area(a) + area(b) - shared(a, b))


def shape(box):
    return (box[2] - box[0]) / (box[3] - box[1])


def facts(a, b):
    """Return whether a is above b, is larger, does not touch it, and lies in it."""
    return a[1] + a[3] < b[1] + b[3], area(a) > area(b), shared(a, b) == 0, shared(a, b) > area(a) / 2


class Judge:
    """Finds a layout's gross faults, by the pictures of a corpus."""

    def __init__(self, pictures):
        shapes, met = defaultdict(list), defaultdict(list)
        for picture in pictures:
            for label, boxes in picture.items():
                shapes[label].append(shape(boxes[0]))
            for a, b in permutations(picture, 2):
                met[a, b].append(facts(picture[a][0], picture[b][0]))
        self.shapes = {label: np.median(each) for label, each in shapes.items()}
        self.shares = {
            pair: np.mean(each, axis=0) for pair, each in met.items() if len(each) >= ENOUGH_IMAGES
        }

    def faults(self, layout, cue):
        """Yield each fault's kind, with its labels."""
        largest = {each.label: each.box for each in sorted(layout.objects, key=lambda each: area(each.box))}
        for a, b in permutations(largest, 2):
            if (a, b) in self.shares:
                *odd, piled = np.array(facts(largest[a], largest[b])) & (
                    self.shares[a, b] < (0.1, 0.1, 0.1, 0.25)
                )
                yield from [("piled", a, b)] * int(piled) + [("odd", a, b)] * any(odd)
        for label, box in largest.items():
            if not 0.5 <= shape(box) / self.shapes[label] <= 2:
                yield "misshapen", label
        for a, b in combinations(layout.objects, 2):
            if a.label == b.label and overlap(a.box, b.box) > 0.6:
                yield "doubled", a.label
        for each in layout.objects:
            if area(each.box) < (0.01 if each.id == cue else 0.001):
                yield "speck", each.label


def well_formed(engine, judge, show):
    """Return the scores of every cue's default scene, and of its re-rolls."""
    scores, overlaps = {}, []
    for temperature in 0, 1:
        faults, clean = Counter(), []
        for cue in sorted(judge.shapes):
            options = {"solver": "evidence", "temperature": temperature, "layout": True}
            layouts = [
                engine.imagine(cue, seed=seed, **options).layout for seed in (SEEDS if temperature else [0])
            ]
            found = [set(judge.faults(layout, cue)) for layout in layouts]
            faults.update(fault for each in found for fault in each)
            clean += [not each for each in found]
            overlaps += [overlap(a.boxes[cue], b.boxes[cue]) for a, b in combinations(layouts, 2)]
        scores[f"no gross fault at temperature {temperature}, %"] = 100 * np.mean(clean)
        if show:
            print(*(f"{count} {' / '.join(fault)}" for fault, count in faults.most_common(show)), sep="; ")
    return scores | {"the cue's IoU between seeds": np.mean(overlaps)}


def like_unseen(engine, seen, unseen):
    """Return how well the layouts of unseen pictures' labels agree with those pictures."""
    agreeing, missing, errors, counts = [], [], [], defaultdict(list)
    for picture in seen:
        for label, boxes in picture.items():
            counts[label].append(len(boxes))
    medians = {label: np.median(each) for label, each in counts.items()}
    for picture in unseen:
        real = {label: boxes[0] for label, boxes in picture.items()}
        boxes = engine.layout(list(real)).boxes
        agreeing += [
            np.equal(facts(boxes[a], boxes[b]), facts(real[a], real[b]))[:2] for a, b in combinations(real, 2)
        ]
        found = {
            label: engine.layout(label, {other: real[other] for other in real if other != label})
            for label in real
        }
        missing.append(np.mean([overlap(found[label].boxes[label], real[label]) for label in real]))
        guessed = engine.imagine(list(real), allow=[], layout=True).layout.description.counts
        errors += [
            np.abs(np.log2(np.array([guessed[label], medians[label]]) / len(picture[label])))
            for label in real
        ]
    names = "above, %", "larger, %", "missing, IoU", "counts' error", "each label's median's"
    return dict(
        zip(
            names, (*100 * np.mean(agreeing, axis=0), np.mean(missing), *np.mean(errors, axis=0)), strict=True
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", metavar="PATH", help="each is measured as a corpus of its own")
    parser.add_argument("--pictures", type=int, default=2000, help="the most unseen pictures")
    parser.add_argument("--faults", type=int, default=0, help="list so many of the commonest faults")
    args = parser.parse_args()
    for path in args.paths:
        pictures = pictures_of(read_corpus([path]).graph)
        dealt = [pictures[at] for at in np.random.default_rng(0).permutation(len(pictures))]
        seen, unseen = dealt[len(dealt) // 5 :], dealt[: len(dealt) // 5]
        with Engine.from_corpus(path) as engine:
            scores = well_formed(engine, Judge(pictures), args.faults)
        if args.pictures:
            known = {label for picture in seen for label in picture}
            unseen = [each for each in unseen if len(each) in SIZES and known.issuperset(each)][
                : args.pictures
            ]
            with Engine.from_label_sets(seen) as engine:
                scores |= like_unseen(engine, seen, unseen)
        print(f"\n{Path(path).name}", *(f"  {name}: {score:.3f}" for name, score in scores.items()), sep="\n")


if __name__ == "__main__":
    main()
