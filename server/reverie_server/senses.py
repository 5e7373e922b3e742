"""Split a cue's neighbourhood into its contexts, from pair counts alone."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from reverie_server.neighbourhood import Neighbourhood
from reverie_server.rows import Indices


@dataclass(frozen=True, eq=False)
class Sense:
    """One context of the cues."""

    share: float  # an estimate of the share of the cues' images
    pool: NDArray[np.bool_]  # for `Neighbourhood.keeping`; senses may overlap
    typical: Indices  # the places that best characterise it, best first


def find_senses(neighbourhood: Neighbourhood) -> list[Sense]:
    """Return at least one sense, the largest share first."""
    given, pool = neighbourhood.given_cues(), neighbourhood.pool
    core = pool[np.argsort(-given[pool], kind="stable")[:30]]
    pairs = neighbourhood.pair_images(core)
    if not pairs.any():
        return [Sense(1.0, np.ones(len(pool), np.bool_), core[:8])]
    graph = nx.from_numpy_array(pairs)
    groups = [
        core[sorted(group)] for group in nx.community.louvain_communities(graph, resolution=0.3, seed=0)
    ]
    groups.sort(key=lambda group: -given[group].sum())
    masks = [~np.isin(pool, np.setdiff1d(core, group)) for group in groups]
    return [Sense(given[g].sum() / given[core].sum(), m, g[:8]) for g, m in zip(groups, masks, strict=True)]
