"""Temperature: luck decides which labels are at hand, and the best scene is made of those."""

from collections.abc import Iterator

import numpy as np

from reverie_server.pairs.contexts import Contexts
from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Floats, Mask
from reverie_server.solvers.evidence.facts import PRIOR_IMAGES

AT_HAND = 1.5  # labels for each place of the scene, at temperature 1
COOLING = 1, 0.6, 0.3, 0  # the share of the temperature in each try


def draws(around: Neighbourhood, size: int, temperature: float, rng: np.random.Generator) -> Iterator[Mask]:
    """Draw a sense, then yield masks over the pool: ever more of that sense's labels, and at last all."""
    wanted, contexts = size - around.cues, Contexts.of(around)
    sense = _draw_sense(contexts, wanted, temperature, rng)
    chances = _chances(contexts, sense, wanted, temperature, rng)
    # A label is at hand with its chance to the power of the temperature. So each has one at which it is lost.
    lost_at = np.where(sense, rng.exponential(size=len(sense)) / -np.log(chances), -1)
    hottest = np.partition(lost_at, -wanted)[-wanted]  # any hotter, and too few labels would be left
    for share in COOLING:
        yield lost_at >= share * min(temperature, hottest)


def _draw_sense(contexts: Contexts, wanted: int, temperature: float, rng: np.random.Generator) -> Mask:
    """Return a sense's pool: by its share from temperature 1 up, and favouring the largest below that."""
    pools = contexts.pools()
    sizes = contexts.sizes() * (pools.sum(axis=1) >= wanted)
    if not sizes.any():  # no sense can fill so large a scene
        return np.ones(pools.shape[1], np.bool_)
    odds = (sizes / sizes.max()) ** max(1, 1 / temperature)
    drawn: Mask = pools[rng.choice(len(odds), p=odds / odds.sum())]
    return drawn


def _chances(
    contexts: Contexts, sense: Mask, wanted: int, temperature: float, rng: np.random.Generator
) -> Floats:
    """Draw a label as the scene's theme, and return each label's chance of being at hand."""
    cues, cue_images = contexts.around.cues, contexts.cue_images
    meetings, images = contexts.holding[cues:].clip(min=1), contexts.around.label_images[cues:]
    # Labels that often meet the cue come to mind about equally, and those that seldom do far less.
    readiness = sense * (meetings / (meetings + 1.5)) ** (7 / max(1, temperature))
    theme = rng.choice(len(readiness), p=readiness / readiness.sum())
    lifts = contexts.rates(np.array([cues + theme], np.int32))[cues:] * cue_images / meetings
    readiness *= lifts.clip(0.01, 8) ** 2
    # A label that goes with the cue both ways, as a pillow does with a bed, is never far off.
    bonds = meetings / (images + PRIOR_IMAGES) * meetings / (cue_images + PRIOR_IMAGES)
    chances: Floats = np.maximum(AT_HAND * wanted * readiness / readiness.sum(), bonds).clip(max=0.9)
    chances[theme] = 0.99
    return chances
