import csv
import io

import networkx
import numpy as np
import pytest

from reverie import InvalidArgument, Label, NotFound
from reverie_server import Engine
from rigs.servers import publish
from tests.support.corpora import demo_graph, graph_of

IMAGES = [["a", "b", "c"], ["a", "b"], ["a", "ab"], ["a", "=cab\x1b"], ["ab", "=cab\x1b"], ["=cab\x1b"]]


@pytest.fixture(scope="module", params=["engine", "client"])
def small(request):
    if request.param == "engine":
        return Engine.from_label_sets(IMAGES, graph="small", min_labels=1)
    publish(request.getfixturevalue("neo4j").settings, "small", graph_of(IMAGES))
    return request.getfixturevalue("client")


def test_a_score_explains_itself(small):
    score = small.score(["A", "b", "ab"], graph="small")
    assert score.probabilities == ((0, 2 / 4, 1 / 4), (1, 0, 0), (1 / 2, 0, 0))
    assert score.coherence == pytest.approx(2.25 / 6)
    assert (score.weakest, score.missing_pairs, score.images) == ("ab", (("b", "ab"),), 0)
    held = small.score(["a", "b"], graph="small")
    assert (held.images, held.image_ids, held.proven_images) == (2, ("1", "2"), 2)
    assert small.score(["a", "b"], graph="small", images=False).images is None


def test_a_score_needs_two_known_labels(small):
    with pytest.raises(InvalidArgument, match="different"):
        small.score(["a", "A"], graph="small")
    with pytest.raises(NotFound):
        small.score(["a", "z"], graph="small")


def test_neighbours_come_likeliest_first_in_pages(small):
    found = small.neighbours("a", graph="small")
    assert [(n.label, n.p, n.reverse_p, n.images) for n in found.neighbours[:2]] == [
        ("b", 0.5, 1, 2),
        ("=cab\x1b", 0.25, 1 / 3, 1),
    ]
    page = small.neighbours("a", graph="small", limit=2, offset=1)
    assert (page.neighbours, page.total) == (found.neighbours[1:3], 4)


def test_search_prefers_the_exact_then_the_prefix_then_the_common(small):
    assert small.labels("AB", graph="small") == [Label("ab", 2), Label("=cab\x1b", 3)]
    assert [label.name for label in small.labels("c", graph="small")] == ["c", "=cab\x1b"]
    assert small.labels(graph="small", limit=1) == [Label("a", 4)]
    assert small.labels("zebra", graph="small") == []


def test_a_neighbourhood_exports_with_the_edges_among_its_labels(small):
    digraph = small.export("c", graph="small").to_networkx()
    assert dict(digraph.nodes(data="images")) == {"c": 1, "a": 4, "b": 2}
    assert digraph.number_of_edges() == 6
    assert digraph["a"]["b"] == {"p": 0.5, "images": 2}


def test_exported_labels_stay_text(small):
    subgraph, text, xml = small.export(graph="small"), io.StringIO(), io.BytesIO()
    subgraph.write_csv(text)
    rows = list(csv.DictReader(io.StringIO(text.getvalue())))
    assert {"source": "a", "target": "'=cab\\x1b", "p": "0.25", "images": "1"} in rows
    subgraph.write_graphml(xml)
    assert networkx.parse_graphml(xml.getvalue().decode())["a"]["=cab\\x1b"]["p"] == 0.25


def test_the_whole_graph_exports(api):
    assert sum(1 for _ in api.export(graph="demo").edges()) == demo_graph().edges


def test_graphs_and_solvers_are_listed(api):
    (demo,) = (graph for graph in api.graphs() if graph.name == "demo")
    assert (demo.version, demo.edges, demo.has_images) == (demo_graph().version, demo_graph().edges, True)
    solvers = {solver.name: solver for solver in api.solvers()}
    assert [name for name, solver in solvers.items() if solver.is_default] == ["evidence"]
    (threshold,) = solvers["coherencer"].parameters
    assert (threshold.name, threshold.default, threshold.minimum, threshold.maximum) == (
        "threshold",
        0.23,
        0,
        1,
    )
    assert all(p.help for solver in solvers.values() for p in solver.parameters)


def test_nobody_gets_a_graph_by_accident(neo4j, client, monkeypatch):
    publish(neo4j.settings, "another", graph_of(IMAGES))
    with pytest.raises(InvalidArgument, match="another"):
        client.imagine("mouse")
    monkeypatch.setenv("REVERIE_GRAPH", "demo")
    with Engine.from_neo4j(neo4j.settings) as engine:
        assert engine.imagine("mouse").graph == "demo"


def test_a_score_of_common_labels_counts_their_images_exactly_as_the_graph_learns():
    rng = np.random.default_rng(0)
    images = {f"image {n}": [label for label in "abc" if rng.random() < 0.6] + ["d"] for n in range(1200)}
    with Engine.empty() as engine:
        engine.observe_many({"id": id, "labels": labels} for id, labels in images.items())
        engine.consolidate()
        for turn in range(3):
            for labels in "ab", "cab", "dc":
                holding = sorted(id for id in images if set(labels) <= set(images[id]))
                score = engine.score(list(labels))
                assert (score.images, list(score.image_ids)) == (len(holding), holding[:10])
            engine.forget(holding[0])
            del images[holding[0]]
            images[f"a {turn}"] = list("abcd")
            engine.observe(list("abcd"), id=f"a {turn}")
