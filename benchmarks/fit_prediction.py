"""Fit the constants in server/reverie_server/prediction/constants.py, by their log loss on held-out images.

python -m benchmarks.fit_prediction ade20k.tsv tate.tsv vg.tsv coco.csv.gz
"""

import argparse
from itertools import islice

import numpy as np
from scipy.optimize import least_squares

from benchmarks.held_out_scenes import Split, read
from reverie_server.pairs.counts import PairCounts
from reverie_server.pairs.rows import Rows
from reverie_server.prediction.chances import SHORTLIST, chances
from reverie_server.prediction.constants import PREDICT, SURPRISE
from reverie_server.prediction.evidence import Evidence
from reverie_server.prediction.surprise import surprise

SEED = 1_000  # the benchmark's splits have the seeds 0, 1, 2 and so on
# How often each view is drawn. No one p suits every view, so these decide which are calibrated best.
SHARES = {"all but one": 1.0, "one to three": 0.5, "half": 0.15, "looked": 0.15, "detected": 0.15}


def counts_of(graph):
    rows, ranks = Rows.of(graph.pair_images), np.arange(len(graph.labels), dtype=np.int32)
    return PairCounts(graph.label_images, graph.total_images, ranks, lambda _: rows)


def fitted(start, chances_of_truth):
    """Return the constants that give the true outcomes the greatest likelihood."""

    def deviances(values):
        return np.sqrt(-np.log(np.concatenate(list(chances_of_truth(start._make(values)))).clip(1e-12)))

    found = least_squares(deviances, start, x_scale="jac", diff_step=1e-6, ftol=1e-3)
    return start._make(float(f"{value:.2g}") for value in found.x)


def fit_predict(splits):
    trials = []
    for split in splits:
        counts = counts_of(split.graph)
        for view, share in SHARES.items():
            for told, hidden in islice(split.trials(view), round(share * len(split.scenes))):
                p = chances(counts, evidence := Evidence.of(counts, told)).p
                judged = np.argsort(-p)[: min(SHORTLIST, np.count_nonzero(p))]
                trials.append((counts, evidence, judged, np.isin(judged, hidden)))

    def chances_of_truth(constants):
        for counts, evidence, judged, there in trials:
            p = chances(counts, evidence, constants).p[judged]
            yield np.where(there, p, 1 - p)

    return fitted(PREDICT, chances_of_truth)


def fit_surprise(splits):
    """Each scene has one label swapped for an intruder, which is judged beside one label that belongs."""
    trials = []
    for split in splits:
        counts = counts_of(split.graph)
        for scene in split.scenes:
            labels = [*split.strangers(scene, 1), *scene[1:]]
            trials.append((counts, Evidence.of(counts, dict.fromkeys(labels, 1)), *labels[:2]))

    def chances_of_truth(constants):
        for counts, evidence, intruder, member in trials:
            bits = surprise(counts, evidence, constants).labels
            yield [1 - 2 ** -bits[intruder], 2 ** -bits[member]]

    return fitted(SURPRISE, chances_of_truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", metavar="PATH", help="corpora, which count alike")
    parser.add_argument("--scenes", type=int, default=600, help="held-out scenes of each corpus")
    args = parser.parse_args()
    splits = [Split.of(read(path), SEED, args.scenes) for path in args.paths]
    for fit in fit_surprise, fit_predict:
        print(fit(splits), flush=True)


if __name__ == "__main__":
    main()
