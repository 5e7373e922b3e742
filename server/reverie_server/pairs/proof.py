"""How many images must hold a scene, judging by pair counts alone."""

import numpy as np

from reverie_server.pairs.rows import Counts
from reverie_server.runtime.jit import kernel


@kernel
def proven_images(pair_images: Counts, label_images: Counts) -> int:
    """Return a number of images that are sure to hold every one of some labels.

    This is the Hunter-Worsley bound. Start from one label's images, and join the other labels on one
    at a time. Joining b to a label a that is already in loses at most the n(a) - n(a,b) images that
    have a without b. Every tree of such joins gives a bound, whichever label it starts from, and the
    best is the minimum spanning tree on n(a) + n(b) - n(a,b), which Prim's algorithm finds.
    """
    size = len(label_images)
    least_loss = np.empty(size, np.int64)  # negative once the label has joined
    for b in range(size):
        least_loss[b] = label_images[0] - pair_images[0, b]
    least_loss[0] = -1
    proven = np.int64(label_images[0])
    for _ in range(size - 1):
        a = -1
        for b in range(size):
            if least_loss[b] >= 0 and (
                a < 0 or least_loss[b] + label_images[b] < least_loss[a] + label_images[a]
            ):
                a = b
        proven -= least_loss[a]
        if proven <= 0:
            return 0
        least_loss[a] = -1
        for b in range(size):
            least_loss[b] = min(least_loss[b], label_images[a] - pair_images[a, b])
    return int(proven)
