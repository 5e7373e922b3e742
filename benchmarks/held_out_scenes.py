"""Unseen images, and what an agent might know of each. The prediction benchmark and its fitter share them."""

from dataclasses import dataclass

import numpy as np

from reverie_graph.corpus import read_corpus
from reverie_graph.graph import LabelGraph
from reverie_server.evaluation.rounds import graph_from, keeping_images

LEAST_LABELS = 5
LOOKS = 8


def read(path):
    return keeping_images(read_corpus([path]).graph, LEAST_LABELS)


@dataclass
class Split:
    """The graph of half of the images, and the other half's scenes, each with its labels shuffled."""

    graph: LabelGraph
    scenes: list[list[int]]
    rng: np.random.Generator

    @classmethod
    def of(cls, whole, seed, most_scenes):
        has_label, rng = whole.images.has_label, np.random.default_rng(seed)
        sets = np.split(has_label.indices, has_label.indptr[1:-1])
        distinct = {labels.tobytes(): row for row, labels in enumerate(sets)}
        first, other = np.array_split(rng.permutation([*distinct.values()]), 2)
        graph, kept = graph_from(whole, np.sort(first))
        held_out = has_label[other][:, kept]
        scenes = np.split(held_out.indices, held_out.indptr[1:-1])
        large = [rng.permutation(each).tolist() for each in scenes if len(each) >= LEAST_LABELS]
        return cls(graph, large[:most_scenes], rng)

    def strangers(self, scene, count):
        """Draw labels that the scene lacks, by frequency."""
        images = self.graph.label_images.astype(float)
        images[scene] = 0
        count = min(count, np.count_nonzero(images))
        return self.rng.choice(len(images), count, replace=False, p=images / images.sum()).tolist()

    def trials(self, view):
        """Yield what the view tells of each scene, as a confidence by label, and the labels left to find."""
        for scene in self.scenes:
            told = VIEWS[view](self, scene)
            if hidden := [label for label in scene if label not in told]:
                yield told, hidden


def looked(split, scene):
    """One label is seen, and each of its commonest companions is reported present or absent."""
    row = split.graph.pair_images[[scene[0]]]
    companions = row.indices[np.argsort(-row.data, kind="stable")[:LOOKS]].tolist()
    return {label: float(label in scene) for label in (scene[0], *companions)}


def detected(split, scene):
    """A detector reports half of the labels, and as many false ones with less confidence."""
    true = {label: split.rng.random() ** 0.5 for label in scene[: len(scene) // 2]}
    return true | {label: 1 - split.rng.random() ** 0.5 for label in split.strangers(scene, len(true))}


VIEWS = {
    "all but one": lambda split, scene: dict.fromkeys(scene[:-1], 1.0),
    "one to three": lambda split, scene: dict.fromkeys(scene[: split.rng.integers(1, 4)], 1.0),
    "half": lambda split, scene: dict.fromkeys(scene[: len(scene) // 2], 1.0),
    "looked": looked,
    "detected": detected,
}
