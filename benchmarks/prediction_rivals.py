"""Other ways to find a hidden label, for benchmarks/prediction.py. They need the `benchmarks` extra."""

import warnings
from functools import partial

import numpy as np
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import BM25Recommender
from implicit.utils import ParameterWarning
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits

EASE_LABELS = 5_000


def spreading_activation(graph):
    return lambda given: (1 / graph.label_images[given]) @ graph.pair_images[given]


def ease(graph, ridge):
    common = np.argsort(-graph.label_images, kind="stable")[:EASE_LABELS]
    counts = graph.pair_images[common][:, common].toarray() + np.diag(graph.label_images[common] + ridge)
    inverse = linalg.inv(counts.astype(float), overwrite_a=True)

    def scores(given):
        found = np.full(len(graph.labels), -np.inf)
        found[common] = -inverse[np.isin(common, given)].sum(axis=0) / inverse.diagonal()
        return found

    return scores


def als(graph, factors, regularization):
    model = AlternatingLeastSquares(factors, regularization, alpha=3, random_state=0)
    model.fit(sparse.csr_matrix(graph.images.has_label, dtype=np.float32), show_progress=False)

    def scores(given):
        image = sparse.csr_matrix(np.isin(np.arange(len(graph.labels)), given), dtype=np.float32)
        return model.item_factors @ model.recalculate_user(0, image)

    return scores


def bm25(graph, neighbours, b):
    model = BM25Recommender(neighbours, B=b)
    model.fit(sparse.csr_matrix(graph.images.has_label, dtype=float), show_progress=False)
    similarity = sparse.csr_array(model.similarity)
    return lambda given: similarity[given].sum(axis=0)


# Each is reported at the setting that does best on the held-out scenes themselves, which flatters it.
RIVALS = {
    "spreading activation": [spreading_activation],
    "EASE": [partial(ease, ridge=ridge) for ridge in (1, 3, 10, 30, 100)],
    "ALS": [partial(als, factors=f, regularization=r) for f in (16, 64, 256) for r in (10, 100)],
    "BM25": [partial(bm25, neighbours=k, b=b) for k in (20, 200) for b in (0.25, 0.75, 1)],
}


def rival_ranks(splits, deepest):
    """Yield each rival's name, and the reciprocal ranks of the scenes' last labels at its best setting."""
    warnings.simplefilter("ignore", ParameterWarning)  # implicit warns of its own BM25's matrix
    with threadpool_limits(1, "blas"):  # as implicit asks
        for name, settings in RIVALS.items():
            tried = (
                [rank for split in splits for rank in _ranks(split, train, deepest)] for train in settings
            )
            yield name, max(tried, key=np.mean)


def _ranks(split, train, deepest):
    scores_of = train(split.graph)
    for *given, hidden in split.scenes:
        scores = scores_of(given)
        scores[given] = -np.inf
        rank = np.sum(scores > scores[hidden]) + (np.sum(scores == scores[hidden]) + 1) / 2  # ties share
        yield (rank <= deepest) / rank
