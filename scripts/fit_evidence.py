"""Choose the fitted constants of `evidence`, in solvers/evidence/constants.py.

    python scripts/fit_evidence.py ADE20K TATE

Starting from the present values, each constant in turn is raised and lowered by a quarter. A change stays if
it makes more scenes telling by more than chance would, and costs no other score much on any corpus.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from reverie_graph.corpus import read_corpus
from reverie_graph.graph import LabelGraph
from reverie_graph.source import Load
from reverie_server.evaluation.experiment import Choice, Experiment
from reverie_server.evaluation.runner import evaluate
from reverie_server.pairs.rows import Floats
from reverie_server.solvers.evidence import Evidence
from reverie_server.solvers.evidence.constants import Fitted

STEP = 1.25
LEAST_GAIN = 0.3  # points of telling scenes, as a mean over the corpora
MOST_LOSS = 0.5, 0.05  # points of confirmed scenes and of the papers' score, from where the search began


def scores(fitted: Fitted, graphs: Sequence[LabelGraph], splits: int) -> Floats:
    """Return each corpus's telling, confirmed and coherent scenes, in percent."""
    Evidence.fitted = fitted  # one worker runs in this process, and so sees it
    experiment, found = Experiment([Choice("evidence")], splits=splits, variety=0), []
    for graph in graphs:
        with TemporaryDirectory() as folder:
            load = Load.of(graph, id="fit", name="fit", source="fit")
            results = evaluate(graph, load, experiment, Path(folder), workers=1)
        papers, held_out = (score.totals[0] for score in results.scores)
        assert held_out.telling
        found.append([held_out.telling.share, held_out.coherent.share, papers.coherent.share])
    table = 100 * np.array(found)
    print(fitted, table.round(2).tolist(), flush=True)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", metavar="PATH", help="each is a corpus of its own")
    parser.add_argument("--splits", type=int, default=5)
    args = parser.parse_args()
    graphs = [read_corpus([path]).graph for path in args.paths]
    best, earlier = Fitted(), None
    first = best_scores = scores(best, graphs, args.splits)
    while best != earlier:
        earlier = best
        for name in Fitted._fields:
            for factor in STEP, 1 / STEP:
                tried = best._replace(**{name: round(getattr(best, name) * factor, 2)})
                found = scores(tried, graphs, args.splits)
                gain, losses = (found - best_scores)[:, 0].mean(), (first - found)[:, 1:]
                if gain > LEAST_GAIN and (losses <= MOST_LOSS).all():
                    best, best_scores = tried, found
                    break
    print("Chosen:", best)


if __name__ == "__main__":
    main()
