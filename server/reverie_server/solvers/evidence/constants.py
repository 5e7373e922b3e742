"""Every constant of `evidence`. They are the same for all corpora."""

from typing import NamedTuple


class Fitted(NamedTuple):
    """The weights of the merit, which scripts/fit_evidence.py searches among. d is `distinctiveness`."""

    listening: float = 48.0  # times d: the weight of all that concerns the listener
    chance: float = 0.45  # within that, the weight of the chance that a remembered image holds the scene,
    rivals: float = 0.42  # and, times d, that of the labels which the listener would guess before the cue
    new_images: float = 1.08  # times d: the images in which a scene may recur, for each one that the cue has
    trust: float = 0.8  # in a pair's lift among new images, since the search picks the flattering estimates


# Guards against counts that say little.
PRIOR_IMAGES = 2.0  # average images added to a label's own, so that chance meetings count for less
MOST_IMAGES = 300  # any oddity would recur among all of a common cue's images, so no more than these count
TRUSTED_LABELS = 4  # pair counts say less about a scene that imagines more than these
RIVAL_IMAGES = 4  # a listener would not think of a rarer label
DOUBT = 1.25  # a rival whose log lead is this large counts as one, and one that trails by as much as none

# Limits on the work, so that a hub takes little longer than another cue.
LARGE_POOL = 1024
KEPT = 256  # of a large pool's commonest labels, and about as many others
RIVALS_PER_LABEL = 12  # of the shortlist
MOST_RIVALS = 384
LONGEST_ROW = 1500  # to read in search of rivals: a label that meets more says little about which they are
WITNESS_SHARE = 0.1  # of its images must hold the cues: commoner labels are slow to read, and prove little
AMPLE_IMAGES = 5  # a witness seldom beats a scene that suits the listener and is expected on this many

# Temperature.
PLAUSIBLE = 0.4  # the least chance that some image holds a scene drawn at temperature 1
COOLING = 1, 0.6, 0.3, 0  # the share of the temperature in each try
AT_HAND = 1.5  # labels for each one to be imagined, at temperature 1
HALF_READY, STEEPNESS = 1.5, 7  # a label's readiness is (meetings / (meetings + HALF_READY)) ** STEEPNESS
THEME_LIFTS = 0.01, 8  # the bounds on a label's lift with the theme
MOST_CHANCE, THEME_CHANCE = 0.9, 0.99  # of being at hand
