"""How well the demo knows real images, and its scenes for everyday cues.

    python -m benchmarks.demo ade20k.tsv vg.tsv coco.csv.gz vrd.csv [--scenes] [--unknown 100]

docs/methods/demo.md explains the figures. The cues in word_lists/everyday.txt were listed before the
demo's source was written. Never change them to suit a result.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from reverie_graph.corpus import read_corpus
from reverie_graph.vocabulary import entry_for, senses
from reverie_server import Engine

CUES = Path(__file__).with_name("word_lists") / "everyday.txt"
TRIALS = 2000
RANKS = 100  # a label that is ranked lower scores nothing
FEWEST_LABELS = 5  # of an image, by the papers' rule


def translations(labels, demo):
    """Return the demo's label for each label that it has under the same name or a synonym."""
    own = set(demo.labels)
    rarest_first = [demo.labels[at] for at in np.argsort(demo.label_images, kind="stable")]
    by_entry = {sense: label for label in rarest_first for sense in senses(label)}
    by_entry |= {entry_for(label): label for label in rarest_first}
    named = {label: [label] if label in own else [*map(by_entry.get, senses(label))] for label in labels}
    return {label: name for label, names in named.items() if (name := next(filter(None, names), None))}


def reciprocal_rank(engine, graph, known, allow=None):
    """Hide one label of an image and predict it from the rest. One that the demo lacks scores nothing."""
    rng, has_label = np.random.default_rng(0), graph.images.has_label
    rows = rng.permutation(np.flatnonzero(np.diff(has_label.indptr) >= FEWEST_LABELS))[:TRIALS]
    total = 0
    for row in rows:
        hidden, *rest = (known.get(graph.labels[at]) for at in rng.permutation(has_label[[row]].indices))
        if hidden and (seen := sorted(set(rest) - {hidden, None})):
            ranked = [each.label for each in engine.predict(seen, limit=RANKS, allow=allow)]
            total += 1 / (ranked.index(hidden) + 1) if hidden in ranked else 0
    return total / len(rows)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.demo", description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--demo", default="demo", help="a corpus to measure in the demo's place")
    parser.add_argument("--scenes", action="store_true", help="print the default scene of each everyday cue")
    parser.add_argument("--unknown", type=int, default=0, help="list so many of the commonest unknown labels")
    args = parser.parse_args()
    demo = read_corpus([args.demo])
    with Engine.over(demo, "demo") as engine:
        for path in args.corpora:
            graph = read_corpus([path]).graph
            known = translations(graph.labels, demo.graph)
            counts = zip(graph.labels, graph.label_images.tolist(), strict=True)
            unknown = Counter({label: images for label, images in counts if label not in known})
            share = 1 - unknown.total() / graph.label_images.sum()
            rank = reciprocal_rank(engine, graph, known)
            own = reciprocal_rank(engine, graph, known, sorted(set(known.values())))
            print(f"{path.stem}: knows {share:.1%} of label occurrences")
            print(f"  reciprocal rank {rank:.3f} among all labels, and {own:.3f} among the corpus's own")
            if args.unknown:
                print("  unknown:", ", ".join(label for label, _ in unknown.most_common(args.unknown)))
        for cue in CUES.read_text("utf-8").splitlines() if args.scenes else ():
            print(f"{cue}: {', '.join(engine.imagine(cue, seed=0).imagined)}")


if __name__ == "__main__":
    main()
