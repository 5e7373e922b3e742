"""How many default scenes are padded, as WordNet judges, with padding forbidden and allowed.

    python -m benchmarks.padding PATH...

WordNet is independent of Reverie's vocabulary, and is sometimes wrong: it does not link sea and water.
A scene is padded if it imagines a quality, or if two of its labels share a first noun sense or one is a kind
of the other. The scenes are the held-out ones of `reverie evaluate`.
"""

import argparse
import csv
from functools import cache
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from reverie_graph.corpus import read_corpus
from reverie_graph.source import Load
from reverie_server.evaluation.experiment import Choice, Experiment
from reverie_server.evaluation.runner import evaluate
from scripts.check_vocabulary import DEBIAN_FOLDER, WordNet

# WordNet's own rules for a noun's base form. Its file noun.exc has the irregular ones.
ENDINGS = {"s": "", "ses": "s", "xes": "x", "zes": "z", "ches": "ch", "shes": "sh", "men": "man", "ies": "y"}
QUALITIES = "visual property", "darkness", "background"


class Judge:
    def __init__(self, folder):
        self._wordnet = WordNet(folder)
        self._irregular = dict(line.split()[:2] for line in (folder / "noun.exc").read_text().splitlines())
        self._qualities = {self._wordnet.synsets(word)[0] for word in QUALITIES}
        self._qualities |= set(self._wordnet.synsets("background"))
        self._senses = cache(self._senses)

    def _senses(self, label):
        """Return the first senses of the label and of its base forms, and all that those are kinds of."""
        bases = [
            label.removesuffix(ending) + base for ending, base in ENDINGS.items() if label.endswith(ending)
        ]
        words = label, self._irregular.get(label, label), *bases
        first = {sense for word in words for sense in self._wordnet.synsets(word)[:1]}
        return first, self._wordnet.with_ancestors(first)

    def faults(self, cue, imagined):
        """Return the qualities in a scene, and its pairs that name one thing."""
        qualities = [(label,) for label in imagined if self._senses(label)[1] & self._qualities]
        pairs = permutations([cue, *imagined], 2)
        return qualities + [(a, b) for a, b in pairs if self._senses(a)[0] & self._senses(b)[1]]


def scenes_of(path, splits):
    """Return the rows of scenes.csv."""
    graph = read_corpus([path]).graph
    experiment = Experiment([Choice("evidence")], splits=splits, variety=0)
    with TemporaryDirectory() as folder:
        evaluate(graph, Load.of(graph, id="", name="corpus", source=""), experiment, Path(folder), workers=1)
        with Path(folder, "scenes.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))


def imagined(row):
    return [label for column, label in row.items() if column.startswith("imagined_") and label]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", metavar="PATH", help="each is measured as a corpus of its own")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument(
        "--wordnet", type=Path, default=DEBIAN_FOLDER, help="the files of Debian's wordnet-base"
    )
    args = parser.parse_args()
    judge = Judge(args.wordnet)
    for path in args.paths:
        rows = scenes_of(path, args.splits)
        for allowed, title in ("", "by default"), ("allow_padding=true", "with padding allowed"):
            held_out = [row for row in rows if row["split"] and row["parameters"] == allowed]
            padded = np.array([bool(judge.faults(row["cue"], imagined(row))) for row in held_out])
            telling = np.array([row["telling"] == "1" for row in held_out])
            figures = f"{padded.mean():.1%} padded, {(telling & ~padded).mean():.1%} telling and not padded"
            print(f"{Path(path).name}, {title}: {figures}")


if __name__ == "__main__":
    main()
