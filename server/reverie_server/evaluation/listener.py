"""Whether a scene gives its cue away, to a listener who knows only images that the solver never counted."""

import numpy as np
from scipy import sparse

from reverie_server.pairs.rows import Indices, Mask
from reverie_server.pairs.ties import ROUNDING

GUESSES = 5  # a cue is recognised when fewer other cues than this score higher
_PRIOR_IMAGES = 2  # imaginary images of each cue, which hold each label as often as all images do


class Listener:
    """Scores each cue c by the sum, over the imagined labels b, of log((n(c,b) + 2 n(b)/N) / (n(c) + 2))."""

    def __init__(self, has_label: sparse.csr_array, cues: Indices) -> None:
        self._cues = cues
        self._label_images = has_label.sum(axis=0)
        # log(n(c,b) + prior) is log(prior) + log(1 + n(c,b) / prior). The first part is the same for every
        # cue, and the second is 0 unless the two co-occur, so a sparse matrix ranks the cues.
        pairs = (has_label.T @ has_label[:, cues]).tocoo()
        priors = _PRIOR_IMAGES * self._label_images[pairs.row] / has_label.shape[0]
        self._support = sparse.csr_array((np.log1p(pairs.data / priors), pairs.coords), pairs.shape)
        self._cost = np.log(self._label_images[cues] + _PRIOR_IMAGES)

    def recognises(self, scenes: Indices) -> Mask:
        """Judge rows of labels: the cue, then the imagined labels, padded with -1.

        A label that the listener has never seen tells it nothing.
        """
        imagined = scenes[:, 1:]
        known = (imagined >= 0) & (self._label_images[imagined] > 0)
        shape = len(scenes), len(self._label_images)
        told = sparse.csr_array((np.ones(known.sum()), (known.nonzero()[0], imagined[known])), shape)
        scores = (told @ self._support).toarray() - np.outer(known.sum(axis=1), self._cost)
        scores[told[:, self._cues].nonzero()] = -np.inf  # an imagined label cannot be the cue
        true = scores[np.arange(len(scenes)), np.searchsorted(self._cues, scenes[:, 0])]
        rivals = np.count_nonzero(scores > true[:, None] + ROUNDING, axis=1)
        recognised: Mask = (rivals < GUESSES) & known.any(axis=1)
        return recognised
