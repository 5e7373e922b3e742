"""The scores that `evidence` must keep, with its defaults."""

import numpy as np
import pytest

from benchmarks.generated import generate
from reverie_server.evaluation.holding import ImageIndex
from reverie_server.imagining.searching import answer
from reverie_server.solvers.registry import make_solver
from tests.support.corpora import graph_of, in_memory, real_graph, shared_file
from tests.support.evaluations import evaluate


def coherent(label_graph, name):
    """Return, for each label, whether some image holds its scene of five."""
    graph, solver, rng = in_memory(label_graph), make_solver(name), np.random.default_rng(0)
    scenes = []
    for label in graph.labels:
        around = graph.neighbourhood(graph.find([label]), 5)
        scenes.append(around.members[[0, *answer(around, solver, 5, rng).imagined]])
    return ImageIndex(label_graph.images.has_label).holding(np.array(scenes)) > 0


@pytest.mark.parametrize(("corpus", "of_all", "of_common"), [("ade20k", 0.975, 0.985), ("tate", 0.985, 0.97)])
def test_the_papers_score(corpus, of_all, of_common):
    graph = real_graph(corpus)
    held = coherent(graph, "evidence")
    assert held.mean() >= of_all
    assert held[graph.label_images >= 10].mean() >= of_common


def test_it_fails_far_less_often_on_a_corpus_that_it_was_not_developed_on():
    has_label = generate(0.2, np.random.default_rng(0))
    graph = graph_of(map(str, labels) for labels in np.split(has_label.indices, has_label.indptr[1:-1]))
    ours, *theirs = ((~coherent(graph, name)).sum() for name in ("evidence", "top-n", "coherencer"))
    assert ours < 0.6 * min(theirs)


@pytest.mark.long
@pytest.mark.parametrize(("corpus", "above_top_n"), [("ade20k", 0.02), ("tate", -0.01)])
def test_the_held_out_score(corpus, above_top_n, tmp_path):
    solvers = "--solver", "top-n", "--solver", "evidence"
    output = evaluate(tmp_path / "results", "--corpus", shared_file(f"{corpus}.tsv"), *solvers)
    (pair,) = output.score("held-out-random")["comparisons"]
    assert (pair["first"], pair["second"]) == ("top-n", "evidence")
    assert pair["difference"] >= above_top_n
