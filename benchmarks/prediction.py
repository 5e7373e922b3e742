"""How well `predict` and `surprise` do on held-out images.

    python -m benchmarks.prediction ade20k.tsv tate.tsv vg.tsv coco.csv.gz [--rivals]

Everything goes through the public calls. docs/methods/prediction.md explains the scores.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.held_out_scenes import VIEWS, Split, read
from reverie_graph.corpus import Corpus
from reverie_server.engine import Engine

DEPTH = 50  # a label ranked lower counts as not found
CALIBRATED = 10  # the first predictions, whose p is checked
BINS = 10


def forecasts(api, split, view):
    """Yield each trial's average precision, and the p and outcome of its first predictions.

    With one label hidden, the average precision is that label's reciprocal rank.
    """
    names = split.graph.labels
    for told, hidden in split.trials(view):
        found = api.predict({names[label]: value for label, value in told.items()}, DEPTH)
        wanted = {names[label] for label in hidden}
        there = np.array([each.label in wanted for each in found])
        precision = there @ (there.cumsum() / np.arange(1, len(there) + 1)) / min(len(hidden), DEPTH)
        yield precision, list(zip([each.p for each in found[:CALIBRATED]], there, strict=False))


def intrusions(api, split):
    """Yield each scene's size, whether an intruder is found, and the scene's bits without it and with it."""
    for scene in split.scenes:
        intruder, *names = [split.graph.labels[label] for label in (*split.strangers(scene, 1), *scene)]
        real, odd = api.surprise(names), api.surprise([intruder, *names[1:]])
        found = all(odd.labels[intruder] > odd.labels[label] for label in names[1:])
        yield len(scene), found, real.bits, odd.bits


def report_accuracy(whole, args):
    splits = [Split.of(whole, seed, args.scenes) for seed in range(args.splits)]
    trials, intruded = defaultdict(list), []
    for split in splits:
        with Engine.over(Corpus(split.graph, "half"), "half") as api:
            for view in VIEWS:
                trials[view] += forecasts(api, split, view)
            intruded += intrusions(api, split)
    for view, results in trials.items():
        report_view(view, *zip(*results, strict=True))
    report_surprise(*np.transpose(intruded))
    if args.rivals:
        from benchmarks.prediction_rivals import rival_ranks

        for name, ranks in rival_ranks(splits, DEPTH):
            print(f"{name}, all but one: {np.mean(ranks):.3f}", flush=True)


def report_view(view, precisions, outcomes):
    p, there = np.concatenate(outcomes).T
    bins = (p * BINS).astype(int)
    error = np.abs(np.bincount(bins, p - there)).sum() / len(p)
    score = f"{np.mean(precisions):.3f} ± {1.96 * stats.sem(precisions):.3f}"
    print(f"{view}: mean average precision {score}, calibration error {error:.3f}")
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", metavar="PATH", help="each is measured as a corpus of its own")
    parser.add_argument("--splits", type=int, default=2)
    parser.add_argument("--scenes", type=int, default=2_000, help="the most held-out scenes of each split")
    parser.add_argument(
        "--rivals", action="store_true", help="also other methods; needs the benchmarks extra"
    )
    args = parser.parse_args()
    for path in args.paths:
        print(f"\n## {Path(path).name}", flush=True)
        report_accuracy(read(path), args)


if __name__ == "__main__":
    main()
