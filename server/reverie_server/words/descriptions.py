"""From what a text says to a description: labels, their objects, and where those are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle

import numpy as np

from reverie_graph.vocabulary import entry_for, exterior, kinds
from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.pairs.rows import Counts, Indices
from reverie_server.words.forms import How
from reverie_server.words.grammar import Sentence
from reverie_server.words.grammar.clauses import Relation
from reverie_server.words.grammar.phrases import Phrase
from reverie_server.words.grammar.small_words import Role
from reverie_server.words.matches import Match

_CLOSE_CALL = 0.1  # in score
_LARGEST_COUNT = 2**31 - 1  # that a message can hold
_MOST_IDS = 64  # no layout has more objects

Taken = dict[Phrase, Match]


def choose(phrases: Sequence[Phrase], shared_images: Callable[[Indices], Counts]) -> Taken:
    """Take a label for each phrase that has a match.

    A close call goes to the label that shares images with those of the most other phrases. `shared_images`
    gives the matrix of n(a,b) among some labels.
    """
    taken = {phrase: phrase.matches[0] for phrase in phrases if phrase.matches}
    rivals = {phrase: _close_calls(phrase.matches) for phrase in taken if not phrase.negated}
    if len(rivals) < 2 or all(len(each) == 1 for each in rivals.values()):
        return taken
    indices = np.unique([match.index for each in rivals.values() for match in each]).astype(np.int32)
    meeting = {(a, b) for a, b in indices[np.argwhere(shared_images(indices))].tolist() if a != b}

    def company(phrase: Phrase, match: Match) -> int:
        return sum(
            (match.index, taken[other].index) in meeting for other in rivals if other.text != phrase.text
        )

    for phrase, each in rivals.items():
        taken[phrase] = max(each, key=partial(company, phrase))
    return taken


def _close_calls(matches: list[Match]) -> list[Match]:
    best = matches[0]
    return [match for match in matches if match.how == best.how and match.score >= best.score - _CLOSE_CALL]


@dataclass(eq=False)
class _Thing:
    """Objects of one label that the text says the same of."""

    phrase: Phrase  # its first mention
    count: int
    colour: str
    ids: list[str] = field(default_factory=list)


def describe(sentence: Sentence, taken: Taken) -> pb.Description:
    phrases, relations, _ = sentence
    labels = {phrase: phrase.entry.word for phrase in phrases if phrase.entry}
    labels |= {phrase: match.label for phrase, match in taken.items()}
    named = {phrase: labels[phrase] for phrase in phrases if phrase in labels and not phrase.negated}
    description = pb.Description(labels=dict.fromkeys(named.values()))
    things: dict[Phrase, list[_Thing]] = {}
    for label in description.labels:
        mentions = [phrase for phrase, its in named.items() if its == label]
        own = _things(mentions, things, taken)
        _write(description, label, own, taken)
    statements = (each for relation in relations for each in _statements(relation, things))
    for subject, relation, others in dict.fromkeys(statements):
        description.relations.add(subject=subject, relation=relation, others=others)
    ruled_out = (
        label for each, match in taken.items() if each.negated for label in (match.label, *each.ruled_out)
    )
    description.absent.extend(label for label in dict.fromkeys(ruled_out) if label not in named.values())
    return description


def _things(mentions: list[Phrase], things: dict[Phrase, list[_Thing]], taken: Taken) -> list[_Thing]:
    """Return the things that one label's mentions bring in, and note in `things` which each one means."""
    own: list[_Thing] = []
    # These add an object only if no other mention does.
    vague = {phrase for phrase in mentions if phrase.is_aside or _is_narrowed(phrase, taken)}
    for phrase in sorted(mentions, key=vague.__contains__):
        same = [thing for thing in own if phrase in vague or _is_same(phrase, thing)]
        if phrase.member_of and phrase.member_of in things:
            rest = things[phrase.member_of][0]  # it splits off from its group, unless it is the last
            if rest.count > phrase.count:
                rest.count -= phrase.count
                own.insert(own.index(rest), rest := _Thing(phrase, phrase.count, rest.colour))
                things[phrase.member_of].append(rest)
            same = [rest]
        elif not same:
            own += (same := [_Thing(phrase, phrase.count, phrase.colour)])
        elif phrase not in vague and Role.NUMBER in phrase.determiners and len(same) == 1:
            same[0].count = phrase.count
        things[phrase] = same if phrase.count > 1 else same[-1:]
        for thing in things[phrase]:
            thing.colour = phrase.colour or thing.colour
    return own


def _is_same(phrase: Phrase, thing: _Thing) -> bool:
    """Say whether a mention means an earlier thing, as "the table" does and "a table" does not."""
    first, said = thing.phrase, phrase.determiners
    if not phrase.count:
        return True
    is_alike = not (phrase.entry and first.entry) or phrase.entry in (first.entry, *kinds(first.entry))
    if Role.OTHER in said or not is_alike or (phrase.colour and thing.colour not in ("", phrase.colour)):
        return False
    if Role.THE in said:
        return True
    if phrase.colour != thing.colour or phrase.entry != first.entry:
        return False
    return not said or (not first.determiners and first.count > 1 and phrase.count > 1)


def _is_narrowed(phrase: Phrase, taken: Taken) -> bool:
    """Say whether its label is only one kind of it, as "dog" is of "an animal"."""
    if phrase not in taken or taken[phrase].how != How.KIND or phrase.entry is None:
        return False
    entry = entry_for(taken[phrase].label)
    return entry is not None and phrase.entry in kinds(entry)


def _write(description: pb.Description, label: str, things: list[_Thing], taken: Taken) -> None:
    """Number a label's objects, the tallest first as a layout has them, and write what is said of each."""
    things.sort(key=lambda thing: -(thing.phrase.entry.height if thing.phrase.entry else 0))
    total = 0
    for thing in things:
        thing.ids = [label] if len(things) == 1 else _ids(label, total, thing.count)
        total += thing.count
        entry = thing.phrase.entry
        is_plain = (
            thing.phrase.text == label or entry == entry_for(label) or _is_narrowed(thing.phrase, taken)
        )
        for name in thing.ids:
            if thing.colour:
                description.colours[name] = thing.colour
            if entry and not is_plain:
                description.kinds[name] = entry.name
    if total:
        description.counts[label] = min(total, _LARGEST_COUNT)


def _ids(label: str, after: int, count: int) -> list[str]:
    return [f"{label}#{at + 1}" for at in range(after, min(after + count, _MOST_IDS))]


def _statements(
    relation: Relation, things: dict[Phrase, list[_Thing]]
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    def ids(phrase: Phrase) -> list[str]:
        phrase = phrase.whole or phrase
        if _is_setting(phrase) and not (phrase.entry and exterior(phrase.entry, relation.name)):
            return []
        return [name for thing in things.get(phrase, ()) for name in thing.ids]

    subjects, others = ids(relation.subject), [name for other in relation.others for name in ids(other)]
    if relation.others == [relation.subject]:  # "next to each other"
        if len(subjects) == 1 and relation.subject.count > 1:
            subjects = _ids(subjects[0], 0, relation.subject.count)
        subjects, others = subjects[:-1], subjects[1:]
    if relation.name != "between":
        yield from (
            (one, relation.name, (other,)) for one, other in zip(subjects, cycle(others)) if one != other
        )
    elif len(others) > 1 or (others and relation.others[0].count > 1):
        yield from ((one, "between", tuple(others[:2])) for one in subjects if one not in others)
    else:
        yield from ((one, "beside", (other,)) for one in subjects for other in others if one != other)


def _is_setting(phrase: Phrase) -> bool:
    """Say whether it is a place, or a time such as the night, which is all around and so lies nowhere."""
    fills_the_sky = phrase.sort == "stuff" and phrase.entry is not None and phrase.entry.at == "sky"
    return phrase.sort == "place" or (fills_the_sky and not phrase.is_a("sky"))
