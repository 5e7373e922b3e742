"""Refusing a corpus whose pairs would not fit in memory, before they are counted."""

import numpy as np
from scipy import sparse

from reverie_graph import limits
from reverie_graph.errors import CorpusError

FEWER_EDGES = "Leave out the images with the most labels, or some labels with --drop-labels."

_SAMPLED_LABELS = 200


def check_edges(has_label: sparse.csr_array) -> None:
    companions = has_label.T @ (np.diff(has_label.indptr) - 1.0)
    most_neighbours = np.minimum(companions, has_label.shape[1] - 1)
    if (most_edges := most_neighbours.sum()) <= limits.MAX_EDGES:
        return
    # That bound counts a pair again for each image that holds it, so for a large corpus it is far too high.
    # A sample of labels, each drawn in proportion to its part of the bound, shows by how much.
    marks = (np.arange(_SAMPLED_LABELS) + 0.5) / _SAMPLED_LABELS * most_edges
    sample = np.searchsorted(most_neighbours.cumsum(), marks)
    images_of = has_label[:, sample].T.tocsr()
    neighbours = [(images_of[[at]] @ has_label).nnz - 1 for at in range(len(sample))]
    if (edges := most_edges * np.mean(neighbours / most_neighbours[sample])) > limits.MAX_EDGES:
        raise CorpusError(
            f"The corpus has about {edges / 1e6:,.0f} million edges; the limit is "
            f"{limits.MAX_EDGES // 10**6} million. {FEWER_EDGES}"
        )
