"""A made-up corpus with hubs and a long tail, small enough for any test."""

from functools import cache

import numpy as np

from rigs.generated import generate
from tests.support.corpora import graph_of


@cache
def generated_graph():
    has_label = generate(0.2, np.random.default_rng(0))
    return graph_of(map(str, labels) for labels in np.split(has_label.indices, has_label.indptr[1:-1]))
