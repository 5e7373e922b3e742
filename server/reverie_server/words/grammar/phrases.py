"""From chunks to phrases: which word names the thing, how many there are, and in what colour."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from reverie_graph.vocabulary import Entry, entry_for, kinds, senses
from reverie_server.words.forms import How
from reverie_server.words.grammar.chunks import Chunk, Chunks
from reverie_server.words.grammar.small_words import ACTIONS, DESCRIBING, GEAR, PEOPLE, WEATHER, Role
from reverie_server.words.grammar.tokens import Token, Tokens, is_a
from reverie_server.words.matches import FEW_IMAGES, OTHER_NAME, Match, Matcher

_A_PLURAL, _A_PAIR = 3, 2  # how many "trees" are, and how many "shoes"
_NATURAL = "person", "animal", "plant", "food"


@dataclass(eq=False, slots=True)
class Phrase:
    """One mention of a thing."""

    text: str  # its name, normalised
    matches: list[Match]  # the best first; empty if no label fits
    entry: Entry | None = None
    count: int = 0  # 0 for what is not counted
    determiners: frozenset[Role] = frozenset()
    colour: str = ""
    is_aside: bool = False  # it is named in passing, as the car is in "a car mirror"
    whole: "Phrase | None" = None  # what it is a piece of
    member_of: "Phrase | None" = None  # as "one" is in "two cats, one on a table"
    negated: bool = False
    ruled_out: Sequence[str] = ()  # if it is negated, every label for it or for a kind of it

    @property
    def is_known(self) -> bool:
        return bool(self.matches or self.entry)

    @property
    def is_label(self) -> bool:
        return bool(self.matches) and self.matches[0].how != How.KIND

    @property
    def sort(self) -> str:
        return self.entry.sort if self.entry else ""

    def is_a(self, *names: str) -> bool:
        return is_a(self.entry, *names)

    def is_piece_of(self, other: "Phrase") -> bool:
        """A window is a piece of a car, being smaller. But a bowl is no piece of a dog."""
        if not (self.entry and other.entry and other.sort == "thing"):
            return False
        is_smaller = 0 < self.entry.height < other.entry.height
        return self.sort == "part" or (is_smaller and not (self.is_a(*_NATURAL) or other.is_a(*_NATURAL)))


class Phrases:
    """`items` are the text's tokens, in which each noun phrase has become one item."""

    def __init__(self, tokens: Tokens, matcher: Matcher) -> None:
        self.items: list[Token | Phrase] = []
        self.phrases: list[Phrase] = []  # with those that are named in passing
        self.ignored: list[Token] = []
        self.gear: list[tuple[Phrase, str, Phrase]] = []  # who is on or in what, by a verb such as "skiing"
        self._tokens, self._chunks, self._matcher = tokens, Chunks(tokens), matcher
        for before, item in pairwise([None, *self._chunks]):
            if isinstance(item, Chunk):
                self._add(item)
            elif item:
                self.items.append(item)
                self._add_action(item, isinstance(before, Token) and before.role == Role.NOT)

    def _add(self, chunk: Chunk) -> None:
        determiners, names, follows, is_frame = chunk
        if self._tokens.label:  # even "red" or "foggy", which would otherwise describe something
            known = names
        else:
            names = [one for one in names if not (one.text in WEATHER and self._add_aside(WEATHER[one.text]))]
            known = [name for name in names if name.is_noun]
        nouns = [noun for noun in known if noun.text not in DESCRIBING and not noun.colour] or known
        if not nouns and (determiners or follows != Role.BE):
            nouns = [name for name in names if not name.colour][-1:]
        if is_frame:
            self.ignored += names
            return
        if not nouns:
            self._add_stand_in(chunk._replace(names=names))
            return
        *modifiers, head = nouns
        unknown = [name for name in names[names.index(head) + 1 :] if not name.colour]
        phrase = self._phrase(head, [] if unknown and unknown[-1].is_plural else determiners)
        phrase.is_aside = bool(unknown) and not head.is_plural  # "a cat scratcher" adds no second cat
        colour = next((name for name in names if name.colour and name is not head), None)
        phrase.colour = colour.colour if colour else ""
        if head.text in PEOPLE and not phrase.is_label:
            people = self._phrase(self._tokens.named(["people"]), [])
            phrase.matches, phrase.entry = people.matches, people.entry
            phrase.count *= PEOPLE[head.text]
        if phrase.matches and head.words[1:] == [phrase.matches[0].label] and _loses_sense(phrase):
            self._add_aside(head.words[0])
        if phrase.sort == "part" and determiners and determiners[0].text in ("its", "his", "her", "their"):
            phrase.whole = next((each for each in self.phrases if each.sort == "thing"), None)
        if Role.THE in phrase.determiners or (follows == Role.COMMA and Role.NUMBER in phrase.determiners):
            phrase.member_of = next((each for each in self.phrases if _is_among(phrase, each)), None)
        used = [noun for noun in modifiers if self._add_modifier(noun, phrase)]
        used += [name for name in (colour, head) if name and phrase.is_known]
        self.ignored += [name for name in names if name not in used]
        self.phrases.append(phrase)
        self.items.append(phrase)

    def _add_modifier(self, noun: Token, head: Phrase) -> bool:
        """Read a noun that comes before another, and say whether it has any effect."""
        phrase, is_list = self._phrase(noun, []), self._chunks.is_list
        if phrase.entry and head.entry in kinds(phrase.entry):  # "an oak tree"
            head.entry, head.matches = phrase.entry, phrase.matches or head.matches
        elif noun.owns or is_list or _is_in_scene(phrase, head):
            phrase.is_aside = not is_list
            head.whole = phrase if head.is_piece_of(phrase) and not is_list else None
            self.phrases.append(phrase)
        else:
            return False
        return True

    def _add_aside(self, word: str) -> bool:
        aside = self._phrase(self._tokens.named(word.split()), [])
        if aside.is_known:
            self.phrases.append(replace(aside, is_aside=True))
        return aside.is_known

    def _add_action(self, word: Token, negated: bool) -> None:
        """A verb is matched only as an action: a car that "parks" is in no park."""
        if word.role == Role.VERB or word.value in ACTIONS:
            verb = word.text.partition(" ")[0]
            action = Phrase(
                verb, self._matcher.ranked(self._matcher.by_action(verb)), is_aside=True, negated=negated
            )
            has_gear = not negated and self._add_gear(verb)
            if action.is_label or (action.matches and not has_gear):
                self.phrases.append(action)
            elif word.role == Role.VERB and not has_gear:
                self.ignored.append(word)

    def _add_gear(self, verb: str) -> bool:
        """Add what the latest person needs for a verb, and say whether there is any such thing."""
        doer = next((each for each in reversed(self.phrases) if each.is_a("person")), None)
        if not (doer and verb in GEAR and self._add_aside(GEAR[verb][1])):
            return False
        gear = self.phrases[-1]
        gear.count = doer.count * bool(gear.count)
        self.gear.append((doer, GEAR[verb][0], gear))
        return True

    def _add_stand_in(self, chunk: Chunk) -> None:
        """Read a chunk that has no noun: "another", "a blue one", "her", or what follows "the car is"."""
        earlier = [item for item in self.items if isinstance(item, Phrase) and item.count]
        roles = {word.role for word in chunk.determiners}
        numbers = [word for word in chunk.determiners if word.role == Role.NUMBER]
        colour = next((name for name in chunk.names if name.colour), None)
        if earlier and (Role.OTHER in roles or (numbers and chunk.follows != Role.LINK)):  # not "for two"
            groups = [phrase for phrase in earlier if phrase.count > 1 and Role.A not in roles]
            like = groups[-1] if groups else earlier[-1 if Role.A in roles else 0]
            phrase = Phrase(like.text, like.matches, like.entry, 1, frozenset([Role.OTHER]))
            phrase.count = int(numbers[0].value) if numbers else 1
            phrase.member_of = like if groups else None
            self.phrases.append(phrase)
            self.items.append(phrase)
            earlier.append(phrase)
        else:
            self.ignored += numbers
            is_her = [word.text for word in chunk.determiners] == ["her"]
            self.items.append(Token(Role.IT, "her") if is_her else Token(Role.VERB, ""))
        if colour and earlier and not earlier[-1].colour and chunk.follows != Role.NOT:
            earlier[-1].colour = colour.colour
            chunk.names.remove(colour)
        self.ignored += chunk.names

    def _phrase(self, name: Token, determiners: list[Token]) -> Phrase:
        found = name.found if name.entry else self._matcher.with_meaning(name.found, name.words)
        matches = self._matcher.ranked(found)
        if len(matches) > 1 and not self._tokens.label and _is_outdone(*matches[:2]):
            matches[:2] = matches[1], matches[0]
        if matches and matches[0].how == How.MEANING:
            name.entry = entry_for(matches[0].label)
        entry, roles = name.entry if name.is_thing or found else None, [word.role for word in determiners]
        return Phrase(name.text, matches, entry, self._count(name, determiners), frozenset(roles))

    def _count(self, noun: Token, determiners: list[Token]) -> int:
        entry = noun.entry
        if entry and entry.sort in ("place", "stuff", "quality"):
            self.ignored += [word for word in determiners if word.role == Role.NUMBER and word.value != 1]
            return 0
        is_like_scissors = entry and noun.text in entry.names and entry.word[-1] == noun.text[-1] == "s"
        is_plural = noun.is_plural and not is_like_scissors
        count = 0
        for before, word in pairwise([noun, *determiners]):
            if word.role == Role.NUMBER and before.role == Role.A and not is_plural:
                self.ignored.append(word)  # "a two storey house"
            elif word.role == Role.NUMBER:
                count = int(word.value)
            elif word.role == Role.GROUP:
                count = (count or 1) * (1 if is_like_scissors and word.value == 2 else int(word.value))
            elif word.role == Role.SOME and (is_plural or is_a(entry, "animal")):  # not "lots of pizza"
                count = int(word.value)
        if count or not is_plural or any(word.role == Role.A for word in determiners):
            return count or 1
        return _A_PAIR if entry and entry.sort != "thing" else _A_PLURAL


def _is_among(one: Phrase, group: Phrase) -> bool:
    """Say whether this may be one of an earlier group, as in "two cats, the black cat on a chair"."""
    is_alike = one.entry is not None and one.entry is group.entry and not (one.colour and group.colour)
    return is_alike and one.count == 1 < group.count


def _is_outdone(exact: Match, rival: Match) -> bool:
    """In a sentence, "pillows" is more likely a plural than the name of a rare label."""
    is_same_word = rival.how in (How.INFLECTION, How.WORDS)
    return is_same_word and exact.images <= FEW_IMAGES and rival.score > exact.score


def _loses_sense(phrase: Phrase) -> bool:
    """Say whether its label would be taken for something else, as "mouse" would for "computer mouse"."""
    usual, match = entry_for(phrase.matches[0].label), phrase.matches[0]
    return usual is not None and not phrase.is_a(usual.name) and match.fit <= OTHER_NAME


def _is_in_scene(noun: Phrase, head: Phrase) -> bool:
    """Say whether a noun that describes another is there too, as a "kitchen table" has its kitchen."""
    if any(sense.sort in ("stuff", "quality") for sense in senses(noun.text)):
        return False
    if "place" in (noun.sort, head.sort):
        return noun.sort == "place" or noun.is_a("person", "animal") or noun.is_label
    return head.is_piece_of(noun) or (noun.is_label and not head.is_label)
