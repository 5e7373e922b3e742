"""How well `predict` and `surprise` do on held-out images, beside other methods, and how fast they are.

    python -m benchmarks.prediction ade20k.tsv tate.tsv coco.csv.gz [--splits 3] [--speed]

It needs the `benchmarks` extra. Accuracy goes through an Engine's public calls. docs/expecting.md explains
the definitions.
"""

import argparse
import time
import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender
from implicit.utils import ParameterWarning
from scipy import linalg, sparse, stats
from threadpoolctl import threadpool_limits

from reverie_graph.corpus import Corpus, read_corpus
from reverie_graph.graph import LabelGraph
from reverie_server.engine import Engine
from reverie_server.evaluation.rounds import graph_from, keeping_images
from reverie_server.prediction.associations import associations
from reverie_server.prediction.predict import predict
from reverie_server.prediction.surprise import surprise
from tests.support.corpora import in_memory

LEAST_LABELS = 5
DEEPEST = 1_000  # a label ranked lower scores 0, for every method
EASE_LABELS = 5_000
BINS = 10

# How many of an image's labels are given.
VIEWS = {
    "all but one": lambda size, rng: size - 1,
    "one to three": lambda size, rng: rng.integers(1, 4),
    "half": lambda size, rng: size // 2,
}


@dataclass
class Split:
    """The graph of half of the images, and the other half's scenes, each with its labels shuffled."""

    graph: LabelGraph
    scenes: list[np.ndarray]

    @classmethod
    def of(cls, whole, rng, most_scenes, keep_repeats=False):
        has_label = whole.images.has_label
        sets = np.split(has_label.indices, has_label.indptr[1:-1])
        distinct = {labels.tobytes(): row for row, labels in enumerate(sets)}
        first, other = np.array_split(rng.permutation(len(sets) if keep_repeats else [*distinct.values()]), 2)
        graph, kept = graph_from(whole, np.sort(first))
        held_out = has_label[other][:, kept]
        scenes = np.split(held_out.indices, held_out.indptr[1:-1])
        large = [rng.permutation(each) for each in scenes if len(each) >= LEAST_LABELS]
        return cls(graph, large[:most_scenes])

    def names(self, labels):
        return [self.graph.labels[label] for label in labels]


def spreading_activation(graph):
    return lambda given: (1 / graph.label_images[given]) @ graph.pair_images[given]


def ease(graph, ridge):
    common = np.argsort(-graph.label_images, kind="stable")[:EASE_LABELS]
    counts = graph.pair_images[common][:, common].toarray() + np.diag(graph.label_images[common] + ridge)
    inverse = linalg.inv(counts.astype(float), overwrite_a=True)

    def scores(given):
        found = np.full(len(graph.labels), -np.inf)
        found[common] = -inverse[np.isin(common, given)].sum(axis=0) / inverse.diagonal()
        return found

    return scores


def als(graph, factors, regularization):
    model = AlternatingLeastSquares(factors, regularization, alpha=3, random_state=0)
    model.fit(sparse.csr_matrix(graph.images.has_label, dtype=np.float32), show_progress=False)

    def scores(given):
        image = sparse.csr_matrix(np.isin(np.arange(len(graph.labels)), given), dtype=np.float32)
        return model.item_factors @ model.recalculate_user(0, image)

    return scores


def bm25(graph, neighbours, b):
    model = BM25Recommender(neighbours, B=b)
    model.fit(sparse.csr_matrix(graph.images.has_label, dtype=float), show_progress=False)
    similarity = sparse.csr_array(model.similarity)
    return lambda given: similarity[given].sum(axis=0)


# Each is reported at the setting that does best on the held-out scenes themselves, which flatters it.
RIVALS = {
    "spreading activation": [spreading_activation],
    "EASE": [partial(ease, ridge=ridge) for ridge in (1, 3, 10, 30, 100)],
    "ALS": [partial(als, factors=f, regularization=r) for f in (16, 64, 256) for r in (10, 100)],
    "BM25": [partial(bm25, neighbours=k, b=b) for k in (20, 200) for b in (0.25, 0.75, 1)],
}


def rival_ranks(split, scores_of):
    """Return the reciprocal rank of each scene's last label. Ties share their ranks."""
    found = []
    for scene in split.scenes:
        scores = scores_of(scene[:-1])
        scores[scene[:-1]] = -np.inf
        rank = np.sum(scores > scores[scene[-1]]) + (np.sum(scores == scores[scene[-1]]) + 1) / 2
        found.append((rank <= DEEPEST) / rank)
    return np.array(found)


def reciprocal_rank(api, given, hidden):
    for limit in 30, DEEPEST:
        ranked = [each.label for each in api.predict(given, limit=limit)]
        if hidden in ranked:
            return 1 / (ranked.index(hidden) + 1)
    return 0


def forecasts(api, split, view, rng):
    """Yield p and whether the label was there, for the first ten predictions of each scene."""
    for scene in map(split.names, split.scenes):
        for each in api.predict(scene[: VIEWS[view](len(scene), rng)], limit=10):
            yield each.p, each.label in scene


def intrusions(api, split, rng):
    """Yield each scene's size, whether an intruder is found, and the scene's bits without it and with it."""
    for scene in split.scenes:
        images = split.graph.label_images.astype(float)
        images[scene] = 0
        intruder = split.graph.labels[rng.choice(len(images), p=images / images.sum())]
        real, odd = api.surprise(split.names(scene)), api.surprise([intruder, *split.names(scene[1:])])
        found = all(odd.labels[intruder] > bits for label, bits in odd.labels.items() if label != intruder)
        yield len(scene), found, real.bits, odd.bits


def report_accuracy(whole, args):
    ranks, forecast, intruded = defaultdict(list), defaultdict(list), []
    for seed in range(args.splits):
        rng = np.random.default_rng(seed)
        split = Split.of(whole, rng, args.scenes, args.keep_repeats)
        with Engine.over(Corpus(split.graph, "half"), "half") as api:
            for *given, hidden in map(split.names, split.scenes):
                ranks["predict", 0].append(reciprocal_rank(api, given, hidden))
            for view in VIEWS:
                forecast[view] += forecasts(api, split, view, rng)
            intruded += intrusions(api, split, rng)
        for name in args.rival or RIVALS:
            for setting, train in enumerate(RIVALS[name]):
                ranks[name, setting] += list(rival_ranks(split, train(split.graph)))
    report_ranks(ranks)
    for view, pairs in forecast.items():
        report_calibration(view, *np.transpose(pairs))
    report_surprise(*np.transpose(intruded))


def report_ranks(ranks):
    ours = np.array(ranks.pop(("predict", 0)))
    print(f"MRR of {len(ours):,} scenes\n  predict: {ours.mean():.4f}")
    for name in dict.fromkeys(name for name, _ in ranks):
        best = max((key for key in ranks if key[0] == name), key=lambda key: np.mean(ranks[key]))
        lead, setting = ours - ranks[best], getattr(RIVALS[name][best[1]], "keywords", "")
        print(
            f"  {name}: {np.mean(ranks[best]):.4f}, "
            f"predict leads by {lead.mean():.4f} ± {1.96 * stats.sem(lead):.4f} {setting}"
        )


def report_calibration(view, p, there):
    bins = (p * BINS).astype(int)
    error = np.abs(np.bincount(bins, p - there)).sum() / len(p)
    print(f"Given {view}: expected calibration error {error:.3f}")
    cells = (f"{p[bins == at].mean():.2f}: {there[bins == at].mean():.2f}" for at in np.unique(bins))
    print("  mean p: share there |", " | ".join(cells))


def report_surprise(sizes, found, real, odd):
    separation = stats.mannwhitneyu(odd, real).statistic / len(real) ** 2
    print(f"Intruder found in {found.mean():.1%}; AUC of the scene's bits, over all sizes, {separation:.3f}")
    for least, most in (5, 6), (7, 9), (10, 14), (15, 1_000):
        if (within := (sizes >= least) & (sizes <= most)).any():
            print(
                f"  {least} to {most} labels: found in {found[within].mean():.1%}; "
                f"{real[within].mean():.2f} bits, and {odd[within].mean():.2f} with an intruder"
            )


def report_speed(whole, args):
    """Print the processor time of the computation alone, with every row in memory."""
    counts, rng = in_memory(whole).counts(), np.random.default_rng(0)
    has_label, hubs = whole.images.has_label, np.argsort(-whole.label_images).tolist()
    sizes = np.diff(has_label.indptr)
    ordinary = rng.choice(np.flatnonzero((sizes >= 5) & (sizes <= 15)), 500)
    inputs = {
        "images of 5 to 15 labels": [has_label[[row]].indices.tolist() for row in ordinary],
        **{f"the {size:,} commonest labels": [hubs[:size]] * 9 for size in (5, 15, 100, 1_000)},
    }
    calls = {
        "predict": partial(predict, limit=10, permitted=None),
        "predict 1,000": partial(predict, limit=1_000, permitted=None),
        "surprise": surprise,
        "associations": associations,
    }
    for name, call in calls.items():
        call(counts, hubs[:5])
        for kind, scenes in inputs.items():
            median, slow = np.percentile([milliseconds(call, counts, scene) for scene in scenes], [50, 95])
            print(f"  {name}, {kind}: median {median:.2f} ms, 95th percentile {slow:.2f} ms")


def milliseconds(call, *arguments):
    started = time.thread_time()
    call(*arguments)
    return 1e3 * (time.thread_time() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", metavar="PATH", help="each is measured as a corpus of its own")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--scenes", type=int, default=5_000, help="the most held-out scenes of each split")
    parser.add_argument("--keep-repeats", action="store_true", help="keep images with the same labels")
    parser.add_argument("--rival", action="append", choices=RIVALS, help="may repeat; all by default")
    parser.add_argument("--speed", action="store_true", help="measure time instead of accuracy")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ParameterWarning)  # implicit warns of its own BM25's matrix
    for path in args.paths:
        print(f"\n## {Path(path).name}", flush=True)
        whole = keeping_images(read_corpus([path]).graph, LEAST_LABELS)
        with threadpool_limits(1, "blas"):  # as implicit asks
            (report_speed if args.speed else report_accuracy)(whole, args)


if __name__ == "__main__":
    main()
