"""What a user would expect of everyday scenes."""

from reverie_server.expecting.associations import associations
from reverie_server.expecting.predict import predict
from reverie_server.expecting.surprise import surprise
from tests.support.corpora import demo_graph, in_memory


def test_an_office_suggests_a_monitor_and_not_the_sea():
    graph = in_memory(demo_graph())
    office, sea = graph.find(["keyboard", "desk", "screen"]), graph.find(["sea"])
    assert "monitor" in [graph.labels[each.label] for each in predict(graph.counts(), office, 3, None)]
    assert next(iter(surprise(graph.counts(), office + sea).labels)) == sea[0]
    strengths = associations(graph.counts(), office + sea)
    assert strengths[0, 1] > 0 > strengths[0, 3]
    assert predict(graph.counts(), [], 1, None)
    assert surprise(graph.counts(), []).bits == 0
