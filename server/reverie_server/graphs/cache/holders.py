"""Which of a load's images hold some labels. A source walks the rarest label's, which is slow for hubs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reverie_server.graphs.cache.row_cache import RowCache
from reverie_server.graphs.cache.stored import Stored

Ask = Callable[[Sequence[int], int], tuple[int, list[str]]]  # `Stored.images_holding`, as a call waits for it

_LONGEST_WALK = 500  # images, which Neo4j walks in about 3 ms
_IMAGE_BYTES = 64


class _Holders(NamedTuple):
    """One label's images."""

    ids: NDArray[np.str_]  # in order
    hashes: NDArray[np.int64]  # of those, ascending; two ids all but never share one
    order: NDArray[np.intp]  # each hash's id

    @property
    def nbytes(self) -> int:
        return _IMAGE_BYTES * len(self.ids)


def holding(
    cache: RowCache, stored: Stored, labels: Sequence[int], limit: int, ask: Ask
) -> tuple[int, list[str]]:
    """Return how many images hold all of these labels, and the first ids. Common labels' images are kept."""
    numbers = stored.numbers(np.array(labels, np.int32))
    sizes = stored.label_images[numbers] if numbers.min() >= 0 else np.zeros(1, np.int32)
    if sizes.min() <= _LONGEST_WALK or _IMAGE_BYTES * int(sizes.sum()) > cache.models.maxsize:
        return ask(labels, limit)

    def holders(size: int, label: int) -> _Holders:
        key = stored.load.id, stored.load.version, int(stored.numbers(np.array([label]))[0])
        with cache.models_lock:
            found: _Holders | None = cache.models.get(key)
        if found is None:
            ids = ask([label], size)[1]
            hashes = np.fromiter(map(hash, ids), np.int64)
            found = _Holders(np.array(ids, "T"), np.sort(hashes), hashes.argsort())
            with cache.models_lock:
                cache.models[key] = found
        return found

    (ids, hashes, order), *others = (
        holders(*each) for each in sorted(zip(sizes.tolist(), labels, strict=True))
    )
    for other in others:
        (held,) = (other.hashes.take(other.hashes.searchsorted(hashes), mode="clip") == hashes).nonzero()
        hashes, order = hashes.take(held), order.take(held)
    return len(order), ids[np.sort(order)[:limit]].tolist()
