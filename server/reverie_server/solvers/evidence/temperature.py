"""Temperature: a random part of the pool is put at hand, and the best scene is made of those."""

from collections.abc import Iterator

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Floats, Mask
from reverie_server.pairs.senses import CueImages, find_senses
from reverie_server.solvers.evidence import constants


def draws(around: Neighbourhood, size: int, temperature: float, rng: np.random.Generator) -> Iterator[Mask]:
    """Draw a sense, then yield masks over the pool: ever more of that sense's labels, and at last all."""
    wanted = size - around.cues
    sense = _draw_sense(around, wanted, temperature, rng)
    chances = _chances(around, sense, wanted, temperature, rng)
    # A label is at hand with its chance to the power of the temperature. So each has one at which it is lost.
    lost_at = np.where(sense, rng.exponential(size=len(sense)) / -np.log(chances), -1)
    hottest = np.partition(lost_at, -wanted)[-wanted]  # any hotter, and too few labels would be left
    for share in constants.COOLING:
        yield lost_at >= share * min(temperature, hottest)


def _draw_sense(around: Neighbourhood, wanted: int, temperature: float, rng: np.random.Generator) -> Mask:
    """Return a sense's pool: by its share from temperature 1 up, and favouring the largest below that."""
    senses = [sense for sense in find_senses(around) if sense.pool.sum() >= wanted]
    if not senses:  # none can fill so large a scene
        return np.ones(len(around) - around.cues, np.bool_)
    odds = np.array([sense.share / senses[0].share for sense in senses]) ** max(1, 1 / temperature)
    return senses[rng.choice(len(odds), p=odds / odds.sum())].pool


def _chances(
    around: Neighbourhood, sense: Mask, wanted: int, temperature: float, rng: np.random.Generator
) -> Floats:
    """Draw a label as the scene's theme, and return each label's chance of being at hand."""
    cues, with_cues = around.cues, CueImages.of(around)
    meetings, images = with_cues.holding[cues:].clip(min=1), around.label_images[cues:]
    # Labels that often meet the cue come to mind about equally, and those that seldom do far less.
    steepness = constants.STEEPNESS / max(1, temperature)
    readiness = sense * (meetings / (meetings + constants.HALF_READY)) ** steepness
    theme = rng.choice(len(readiness), p=readiness / readiness.sum())
    lifts = with_cues.rates(np.array([cues + theme], np.int32))[cues:] * with_cues.total / meetings
    readiness *= lifts.clip(*constants.THEME_LIFTS) ** 2
    # A label that goes with the cue both ways, as a pillow does with a bed, is never far off.
    bonds = (
        meetings / (images + constants.PRIOR_IMAGES) * meetings / (with_cues.total + constants.PRIOR_IMAGES)
    )
    chances: Floats = np.maximum(constants.AT_HAND * wanted * readiness / readiness.sum(), bonds)
    chances = chances.clip(max=constants.MOST_CHANCE)
    chances[theme] = constants.THEME_CHANCE
    return chances
