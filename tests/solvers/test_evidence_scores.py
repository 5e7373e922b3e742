"""The scores that `evidence` must keep. All but the papers' score are with padding allowed."""

import numpy as np
import pytest

from reverie_server.evaluation.holders import ImageIndex
from reverie_server.search.answers import answer
from reverie_server.solvers.registry import make_solver
from tests.support.corpora import in_memory, real_graph, shared_file
from tests.support.evaluations import evaluate
from tests.support.generated import generated_graph


def coherent(label_graph, name):
    """Return, for each label, whether some image holds its scene of five."""
    graph, solver, rng = in_memory(label_graph), make_solver(name), np.random.default_rng(0)
    scenes = []
    for label in graph.labels:
        around = graph.neighbourhood(graph.find([label]), 5)
        around = around.unpadded(graph.padding, 5) if name == "evidence" else around
        scenes.append(around.members[[0, *answer(around, solver, 5, rng).imagined]])
    full = np.array([np.resize(scene, 5) for scene in scenes])
    return (ImageIndex(label_graph.images.has_label).holding(full) > 0) & [
        len(scene) == 5 for scene in scenes
    ]


@pytest.mark.parametrize(("corpus", "of_all", "of_common"), [("ade20k", 0.97, 0.97), ("tate", 0.979, 0.94)])
def test_the_papers_score(corpus, of_all, of_common):
    graph = real_graph(corpus)
    held = coherent(graph, "evidence")
    assert held.mean() >= of_all
    assert held[graph.label_images >= 10].mean() >= of_common


def test_it_fails_far_less_often_on_a_corpus_that_it_was_not_developed_on():
    graph = generated_graph()
    ours, *theirs = ((~coherent(graph, name)).sum() for name in ("evidence", "top-n", "coherencer"))
    assert ours < 0.6 * min(theirs)


@pytest.mark.long
@pytest.mark.parametrize(
    ("corpus", "times_as_telling", "own", "fewer_confirmed"),
    [("ade20k", 1.8, 0.82, 0.06), ("tate", 1.25, 0.85, 0)],
)
def test_the_held_out_scores(corpus, times_as_telling, own, fewer_confirmed, tmp_path):
    options = "--solver", "top-n", "--solver", "evidence", "--variety", 1
    output = evaluate(tmp_path / "results", "--corpus", shared_file(f"{corpus}.tsv"), *options)
    top_n, _, ours = output.score("held-out-random")["totals"]
    assert ours["telling"]["share"] >= times_as_telling * top_n["telling"]["share"]
    assert ours["own"]["share"] >= own
    assert ours["coherent"]["share"] >= top_n["coherent"]["share"] - fewer_confirmed


@pytest.mark.long
@pytest.mark.parametrize(("corpus", "scenes", "labels"), [("ade20k", 13, 22), ("tate", 7, 12)])
def test_variety(corpus, scenes, labels, tmp_path):
    output = evaluate(tmp_path / "results", "--corpus", shared_file(f"{corpus}.tsv"), "--solver", "evidence")
    _, ours = output.score("held-out-random")["totals"]
    for way in ("seeds", "alternatives"):
        assert ours["variety"][way]["confirmed"]["mean"] >= scenes
        assert ours["variety"][way]["labels"]["mean"] >= labels


@pytest.mark.long
@pytest.mark.parametrize("corpus", ["boxes/coco.csv.gz", "boxes/vrd.csv"])
def test_it_tells_more_than_top_n_where_every_label_is_common(corpus, tmp_path):
    options = "--solver", "top-n", "--solver", "evidence", "--variety", 1
    output = evaluate(tmp_path / "results", "--corpus", shared_file(corpus), *options)
    top_n, _, ours = output.score("held-out-random")["totals"]
    assert ours["telling"]["share"] > top_n["telling"]["share"] + 0.05
