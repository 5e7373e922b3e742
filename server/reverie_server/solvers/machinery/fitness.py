"""Coherence Net's fitness as a sum over a scene's unordered pairs, each of which is looked up only once."""

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.pairs.ties import highest
from reverie_server.runtime.jit import kernel

_LARGEST_TABLE = 1024  # positions; beyond this, a pair is looked up each time that it is needed

_Pairs = tuple[Rows, Counts, Indices, int]  # a neighbourhood's counts, and a scene's number of ordered pairs


class Fitness:
    """Scores many candidates at once. What a pair of labels adds to a scene's fitness is its *link*."""

    def __init__(self, neighbourhood: Neighbourhood, size: int, repeat_penalty: float) -> None:
        positions, self._cues, ordered = len(neighbourhood), neighbourhood.cues, size * (size - 1)
        self._pairs = neighbourhood.rows, neighbourhood.counts.label_images, neighbourhood.members, ordered
        self._repeat = -2 * repeat_penalty / ordered
        self._known = np.full((positions, positions) if positions <= _LARGEST_TABLE else (0, 0), np.nan)
        self._with_cues = sum((_links_of(self._pairs, cue) for cue in range(self._cues)), np.zeros(positions))
        self._among_cues = float(self._with_cues[: self._cues].sum() / 2)

    def __call__(self, candidates: Indices) -> Floats:
        """Return the fitness of each row of imagined labels, with the cues."""
        return _scores(self._pairs, candidates, self._among_cues, self._with_cues, self._repeat, self._known)

    def without_repeats(self, candidate: tuple[int, ...], priorities: Floats) -> Indices:
        """Replace each repeat by the label that adds the most fitness. Those nearest the cues come first."""
        scene, gain, counted = list(dict.fromkeys(candidate)), self._with_cues.copy(), 0
        while len(scene) < len(candidate):
            for position in scene[counted:]:
                gain += _links_of(self._pairs, position)
                gain[position] = -np.inf
            counted = len(scene)
            scene.append(highest(gain, priorities, self._cues, 1).item())
        shown = np.full(len(gain), -np.inf)
        shown[scene] = self._with_cues[scene]
        return highest(shown, priorities, self._cues, len(scene))


@kernel
def _link(both: int, a_images: int, b_images: int, ordered_pairs: int) -> float:
    """Return 2 for two labels that co-occur, plus their part of the coherence."""
    return 2 + (both / a_images + both / b_images) / ordered_pairs if both else 0.0


@kernel
def _links_of(pairs: _Pairs, position: int) -> Floats:
    rows, images, members, ordered_pairs = pairs
    links, a = np.empty(len(members)), members[position]
    for other, b in enumerate(members):
        links[other] = _link(shared_images(rows, a, b), images[a], images[b], ordered_pairs)
    return links


@kernel
def _scores(
    pairs: _Pairs, candidates: Indices, among_cues: float, with_cues: Floats, repeat: float, known: Floats
) -> Floats:
    rows, images, members, ordered_pairs = pairs
    scores = np.empty(len(candidates))
    for at in range(len(candidates)):
        score = among_cues
        for slot in range(candidates.shape[1]):
            position = candidates[at, slot]
            score += with_cues[position]
            for earlier in range(slot):
                other = candidates[at, earlier]
                link = known[position, other] if len(known) else np.nan
                if np.isnan(link):
                    a, b = members[position], members[other]
                    link = _link(shared_images(rows, a, b), images[a], images[b], ordered_pairs)
                    link = repeat if a == b else link
                    if len(known):
                        known[position, other] = known[other, position] = link
                score += link
        scores[at] = score
    return scores
