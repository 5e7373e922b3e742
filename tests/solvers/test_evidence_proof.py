"""`proven_images` against the images themselves."""

import networkx as nx
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from reverie_server.pairs.measures import proven_images


def proven(holds):
    """The bound for a table of images by labels."""
    pairs = holds.T.astype(np.int32) @ holds.astype(np.int32)
    labels = pairs.diagonal().copy()
    np.fill_diagonal(pairs, 0)
    return proven_images(pairs, labels)


@st.composite
def tables(draw, most_labels):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(1, 40)), draw(st.integers(1, most_labels))
    return rng.random(shape) < rng.uniform(draw(st.sampled_from([0.1, 0.7, 0.95])), 1, shape[1])


@settings(max_examples=500, deadline=None, derandomize=True)
@given(tables(most_labels=32))
def test_it_never_exceeds_the_true_number(holds):
    assert 0 <= proven(holds) <= holds.all(axis=1).sum()


@settings(max_examples=50, deadline=None, derandomize=True)
@given(tables(most_labels=2))
def test_it_is_exact_for_one_or_two_labels(holds):
    assert proven(holds) == holds.all(axis=1).sum()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(tables(most_labels=5))
def test_it_is_the_best_bound_of_any_tree(holds):
    n = holds.T.astype(int) @ holds.astype(int)
    bounds = [
        sum(n[a, b] for a, b in tree.edges) - sum((degree - 1) * n[v, v] for v, degree in tree.degree)
        for tree in nx.SpanningTreeIterator(nx.complete_graph(len(n)))
    ]
    assert proven(holds) == max(0, *bounds)


def test_a_companion_vouches_for_a_label_that_the_cue_cannot():
    # The first label meets each other on one of its two images, but the second always brings the third.
    holds = np.array([[1, 1, 1], [0, 1, 1], [1, 0, 0], [0, 0, 1], [0, 0, 1]], bool)
    assert proven(holds) == 1
