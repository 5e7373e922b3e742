"""How like unseen pictures the layouts are, beside SOILIE's rule and copying a picture.

    python -m benchmarks.layout vrd.csv coco.csv.gz

docs/layout.md explains the measures. They take any `layout(labels, pinned=, temperature=, seed=)` whose
result has `.boxes`, such as a client's.
"""

import argparse
import time
from collections import defaultdict
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
from tqdm import tqdm

from reverie_graph.corpus import count_label_sets, read_corpus
from reverie_graph.graph import BOX_SCALE
from tests.support.boxed import Placer, images_of
from tests.support.private_neo4j import private_neo4j
from tests.support.servers import publish, serve

SIZES = range(3, 9)  # labels in a picture
CRITIC_FOLDS = 5
CRITIC_PICTURES = 1500
PIXEL = 0.001  # about one, of a photograph's width
MEASURES = {
    "above %": ".1f",
    "larger %": ".1f",
    "inside, F1": ".1f",
    "missing, IoU": ".3f",
    "missing, by box": ".3f",
    "critic, AUC": ".3f",
    "critic, blurred": ".3f",
}


def pictures_of(graph):
    """Return each image as {label: its largest box}."""
    has_label, boxes = graph.images.has_label, graph.images.boxes
    corners, bounds = (boxes.corners / BOX_SCALE).tolist(), boxes.bounds.tolist()
    names = [graph.labels[index] for index in has_label.indices]
    return [
        {
            names[link]: tuple(corners[bounds[link]])
            for link in range(*span)
            if bounds[link] < bounds[link + 1]
        }
        for span in pairwise(has_label.indptr.tolist())
    ]


def split(pictures, fold, folds, seed=0):
    """Return the pictures to learn from, and the unseen ones, whose shuffled labels start with the cue."""
    rng = np.random.default_rng(seed)
    dealt = rng.permutation(len(pictures))
    seen = [pictures[number] for number in np.delete(dealt, np.s_[fold::folds])]
    unseen = [list(pictures[number].items()) for number in dealt[fold::folds]]
    return seen, [
        dict(each[at] for at in rng.permutation(len(each))) for each in unseen if len(each) in SIZES
    ]


def area(boxes):
    return np.prod(boxes[..., 2:] - boxes[..., :2], axis=-1)


def shared(a, b):
    return np.prod((np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0), axis=-1)


def pairs_of(layouts, pictures):
    """Return the first and second boxes of every pair, in the pictures' order."""
    found = [
        (boxes[a], boxes[b])
        for boxes, picture in zip(layouts, pictures, strict=True)
        for a, b in combinations(picture, 2)
    ]
    return np.array(found).transpose(1, 0, 2)


def relation_scores(layout, pictures):
    def relations(a, b):
        inside = np.concatenate([shared(a, b) > area(a) / 2, shared(a, b) > area(b) / 2])
        return a[:, 1] + a[:, 3] < b[:, 1] + b[:, 3], area(a) > area(b), inside

    typical = [layout(list(picture), temperature=0).boxes for picture in pictures]
    above, larger, inside = relations(*pairs_of(typical, pictures))
    is_above, is_larger, is_inside = relations(*pairs_of(pictures, pictures))
    return {
        "above %": 100 * np.mean(above == is_above),
        "larger %": 100 * np.mean(larger == is_larger),
        "inside, F1": 200 * np.sum(inside & is_inside) / (inside.sum() + is_inside.sum()),
    }


def missing_overlaps(layout, pictures):
    """Return, for each picture, the IoU of each of its labels when all the others are pinned."""

    def overlap(picture, missing):
        pinned = {label: box for label, box in picture.items() if label != missing}
        found = layout(list(picture), pinned=pinned, temperature=0).boxes[missing]
        a, b = np.array([found, picture[missing]])
        return shared(a, b) / (area(a) + area(b) - shared(a, b))

    return [[overlap(picture, label) for label in picture] for picture in pictures]


def critic_auc(layout, pictures, blur=0.0):
    """Return how well trees tell fresh layouts from real pictures, on pictures that they have not met.

    `blur` moves every edge of both at random, by up to that much.
    """

    from sklearn.ensemble import HistGradientBoostingClassifier  # the tests use the other measures without it
    from sklearn.metrics import roc_auc_score

    pictures, rng = pictures[:CRITIC_PICTURES], np.random.default_rng(0)

    def blurred(boxes):
        moved = np.array(list(boxes.values())) + rng.uniform(-blur, blur, (len(boxes), 4))
        moved[:, 2:] = np.maximum(moved[:, 2:], moved[:, :2] + blur)
        return dict(zip(boxes, moved, strict=True))

    def features(a, b):
        centres = [(box[:, :2] + box[:, 2:]) / 2 for box in (a, b)]
        sizes = [np.log(box[:, 2:] - box[:, :2]) for box in (a, b)]
        overlaps = [(shared(a, b) / area(box)).round(6) for box in (a, b)]
        return np.column_stack([*centres, *sizes, centres[1] - centres[0], *overlaps])

    fresh = [layout(list(picture), temperature=1, seed=seed).boxes for seed, picture in enumerate(pictures)]
    seen = np.concatenate([features(*pairs_of(map(blurred, each), pictures)) for each in (pictures, fresh)])
    owner = np.repeat(np.arange(2 * len(pictures)), [len(p) * (len(p) - 1) // 2 for p in pictures] * 2)
    marks = np.empty(len(seen))
    for fold in range(CRITIC_FOLDS):
        held = owner % len(pictures) % CRITIC_FOLDS == fold
        trees = HistGradientBoostingClassifier(early_stopping=False, random_state=0)
        marks[held] = trees.fit(seen[~held], owner[~held] >= len(pictures)).predict_proba(seen[held])[:, 1]
    return roc_auc_score(np.repeat([0, 1], len(pictures)), np.bincount(owner, marks) / np.bincount(owner))


def scores(layout, pictures):
    """Return every measure of one way to lay out."""
    overlaps = missing_overlaps(layout, pictures)
    return relation_scores(layout, pictures) | {
        "missing, IoU": np.mean([np.mean(each) for each in overlaps]),
        "missing, by box": np.mean(np.concatenate(overlaps)),
        "critic, AUC": critic_auc(layout, pictures),
        "critic, blurred": critic_auc(layout, pictures, PIXEL),
    }


def mean_boxes(seen):
    boxes = defaultdict(list)
    for picture in seen:
        for label, box in picture.items():
            boxes[label].append(box)
    means = {label: np.mean(each, axis=0) for label, each in boxes.items()}
    return defaultdict(lambda: (0.25, 0.25, 0.75, 0.75), means)


def copier(seen):
    """Return a way to lay out that gives each label its box from the most similar picture that has one."""
    labels = sorted({label for picture in seen for label in picture})
    holders = dict(zip(labels, images_of(seen, labels).has_label.T.tolil().rows, strict=True))
    holders = {label: np.array(numbers) for label, numbers in holders.items()}
    sizes, means = np.array([len(picture) for picture in seen]), mean_boxes(seen)

    def layout(labels, pinned=None, temperature=0, seed=None):
        known = [label for label in labels if label in holders]
        common = np.zeros(len(seen))
        for label in known:
            common[holders[label]] += 1
        alike = common / (sizes + len(labels) - common)
        found = {label: seen[holders[label][alike[holders[label]].argmax()]][label] for label in known}
        return SimpleNamespace(boxes={label: found.get(label, means[label]) for label in labels})

    return layout


def nudger(unseen):
    """Return a check on the critic: the real picture of each seed, moved by a tenth of a pixel."""

    def layout(labels, temperature, seed):
        rng = np.random.default_rng(seed)
        return SimpleNamespace(
            boxes={label: unseen[seed][label] + rng.uniform(-1, 1, 4) * PIXEL / 10 for label in labels}
        )

    return layout


def ways_to_lay_out(seen, serve):
    placer, means = serve(seen), mean_boxes(seen)
    return {
        "ours": placer.layout,
        "SOILIE's rule": partial(placer.layout, method="soilie"),
        "each label's mean box": lambda labels, **_: SimpleNamespace(boxes=means),
        "copying a picture": copier(seen),
    }


@contextmanager
def through_neo4j():
    """Yield a function that loads pictures into a private Neo4j, and returns a client of its server."""
    with (
        TemporaryDirectory() as home,
        private_neo4j(home) as neo4j,
        serve(neo4j.settings, Path(home)) as server,
    ):

        def load(pictures):
            publish(neo4j.settings, "seen", count_label_sets(pictures).graph)
            return server.client()

        yield load


def report_speed(pictures):
    """Print the processor time of a warm layout, for random ones of the 40 commonest labels."""
    placer, rng = Placer.of(pictures), np.random.default_rng(0)
    common = sorted(placer.labels, key=lambda label: -placer.labels[label].images)[:40]
    for size in (5, 32):
        scenes = [rng.permutation(common)[:size].tolist() for _ in range(50)]
        cases = {f"temperature {each}": (each, 0) for each in (0, 0.5, 1)}
        for case, (temperature, pins) in (
            cases | {"one pinned": (0, 1), "one missing": (0, size - 1)}
        ).items():
            seconds = []
            for labels in scenes:
                pinned = dict(list(placer.layout(labels, temperature=1, seed=0).boxes.items())[:pins])
                started = time.process_time()
                placer.layout(labels, pinned=pinned, temperature=temperature, seed=1)
                seconds.append(time.process_time() - started)
            print(f"{size} labels, {case}: {1000 * np.median(seconds):.2f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", metavar="PATH", help="each is measured as a corpus of its own")
    parser.add_argument("--folds", type=int, default=5, help="each part is unseen in turn")
    parser.add_argument("--pictures", type=int, default=4000, help="the most unseen pictures in each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--neo4j", action="store_true", help="lay out over gRPC, from graphs in Neo4j")
    args = parser.parse_args()
    with through_neo4j() if args.neo4j else nullcontext(Placer.of) as serve:
        report(args, serve)


def report(args, serve):
    for path in args.paths:
        pictures, results, floors = pictures_of(read_corpus([path]).graph), defaultdict(list), []
        for fold in tqdm(range(args.folds), leave=False, disable=None):
            seen, unseen = split(pictures, fold, args.folds, args.seed)
            unseen = unseen[: args.pictures]
            for name, layout in ways_to_lay_out(seen, serve).items():
                results[name].append(scores(layout, unseen))
            floors.append(critic_auc(nudger(unseen), unseen))
        print(f"\n| {Path(path).name} | {' | '.join(MEASURES)} |\n|{' --- |' * (len(MEASURES) + 1)}")
        for name, folds in results.items():
            means = [format(np.mean([fold[key] for fold in folds]), form) for key, form in MEASURES.items()]
            print(f"| {name} | {' | '.join(means)} |")
        print(f"\nThe critic's AUC on real pictures moved by a tenth of a pixel: {np.mean(floors):.3f}\n")
        report_speed(pictures)


if __name__ == "__main__":
    main()
