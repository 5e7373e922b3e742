"""Which labels to imagine from, given a text's phrases."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from reverie_server.pairs.rows import Counts, Indices
from reverie_server.words.matching import Match
from reverie_server.words.phrases import Phrase

_CLOSE_CALL = 0.1  # in score


class Choice(NamedTuple):
    phrase: str
    match: Match


def choose(
    phrases: Sequence[Phrase], shared_images: Callable[[Indices], Counts] | None = None
) -> list[Choice]:
    """Take a label for each phrase that has a match and is not negated, without repeats.

    `shared_images` gives the matrix of n(a,b) among some labels. With it, a close call goes to the label
    that shares images with those of the most other phrases.
    """
    wanted = [phrase for phrase in phrases if phrase.matches and not phrase.negated]
    rivals = [
        [match for match in phrase.matches if match.score >= phrase.matches[0].score - _CLOSE_CALL]
        for phrase in wanted
    ]
    meeting: set[tuple[int, int]] = set()
    if shared_images and 1 < len(rivals) < sum(map(len, rivals)):
        indices = np.unique([match.index for each in rivals for match in each]).astype(np.int32)
        meeting = {(a, b) for a, b in indices[np.argwhere(shared_images(indices))].tolist()}

    taken = [each[0] for each in rivals]
    for at, each in enumerate(rivals):
        others = taken[:at] + taken[at + 1 :]
        company = [sum((match.index, other.index) in meeting for other in others) for match in each]
        taken[at] = each[company.index(max(company))]

    choices: dict[int, Choice] = {}
    for phrase, match in zip(wanted, taken, strict=True):
        choices.setdefault(match.index, Choice(phrase.text, match))
        if phrase.modifier:
            choices.setdefault(phrase.modifier.index, Choice(phrase.text, phrase.modifier))
    return list(choices.values())
