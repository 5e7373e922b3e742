"""Which labels to imagine from, given a text's phrases."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.rows import Counts, Indices
from reverie_server.words.forms import How
from reverie_server.words.matches import FEW_IMAGES, Match
from reverie_server.words.phrases import Phrase

_CLOSE_CALL = 0.1  # in score
_DOUBTFUL_FIT = 0.7  # as "beach wrap" is for "beach"


class Choice(NamedTuple):
    phrase: str
    match: Match


def choose(
    phrases: Sequence[Phrase], shared_images: Callable[[Indices], Counts] | None = None
) -> list[Choice]:
    """Take a label for each phrase that has a match and is not negated, without repeats.

    `shared_images` gives the matrix of n(a,b) among some labels. With it, a close call goes to the label
    that shares images with those of the most other phrases, and a doubtful label that shares none is left.
    """
    wanted = [phrase for phrase in phrases if phrase.matches and not phrase.negated]
    rivals = [
        [match for match in phrase.matches if match.score >= phrase.matches[0].score - _CLOSE_CALL]
        for phrase in wanted
    ]
    taken: Sequence[Match | None] = [each[0] for each in rivals]
    if shared_images and len(rivals) > 1 and any(len(each) > 1 or _is_doubtful(each[0]) for each in rivals):
        taken = _in_company(rivals, shared_images)
    choices: dict[int, Choice] = {}
    for phrase, best in zip(wanted, taken, strict=True):
        for match in filter(None, (best, phrase.modifier)):
            choices.setdefault(match.index, Choice(phrase.text, match))
    return list(choices.values())


def _in_company(rivals: list[list[Match]], shared_images: Callable[[Indices], Counts]) -> list[Match | None]:
    indices = np.unique([match.index for each in rivals for match in each]).astype(np.int32)
    meeting = {(a, b) for a, b in indices[np.argwhere(shared_images(indices))].tolist()}
    taken = [each[0] for each in rivals]

    def company(at: int, match: Match) -> int:
        return sum((match.index, other.index) in meeting for other in taken[:at] + taken[at + 1 :])

    for at, each in enumerate(rivals):
        taken[at] = max(each, key=partial(company, at))
    if all(map(_is_doubtful, taken)):
        return list(taken)
    return [
        None if _is_doubtful(match) and not company(at, match) else match for at, match in enumerate(taken)
    ]


def _is_doubtful(match: Match) -> bool:
    return match.how == How.WORDS and match.fit < _DOUBTFUL_FIT and match.images <= FEW_IMAGES
