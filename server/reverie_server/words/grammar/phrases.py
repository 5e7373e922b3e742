"""From tokens to noun phrases: which word names the thing, how many there are, and in what colour."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from reverie_graph.vocabulary import Entry, entry_for, kinds, senses
from reverie_server.words.english import is_inflected_verb
from reverie_server.words.forms import How
from reverie_server.words.grammar.small_words import (
    ACTIONS,
    DESCRIBING,
    DETERMINERS,
    JOINS,
    PEOPLE,
    WEATHER,
    Role,
)
from reverie_server.words.grammar.tokens import Token, Tokens
from reverie_server.words.matches import FEW_IMAGES, OTHER_NAME, Match, Matcher

_A_PLURAL, _A_PAIR = 3, 2  # how many "trees" are, and how many "shoes"
_LOOKAHEAD = 4  # tokens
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
    kinds: Sequence[str] = ()  # the labels that are ruled out with it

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


class NounPhrases:
    """`items` are the text's tokens, in which each noun phrase has become one item."""

    def __init__(self, tokens: Tokens, matcher: Matcher) -> None:
        self.items: list[Token | Phrase] = []
        self.phrases: list[Phrase] = []  # with those that are named in passing
        self.ignored: list[Token] = []
        self._named, self._is_label, self._matcher = tokens.named, bool(tokens.label), matcher
        self._tokens = [*tokens, *[Token(Role.STOP, "")] * _LOOKAHEAD]
        self._at = 0
        # A text with no small words, such as "dog ball park", is a list in which every noun counts.
        self._is_list = all(token.role in (Role.NAME, *JOINS) for token in self._tokens[:-_LOOKAHEAD])
        while self._at < len(self._tokens) - _LOOKAHEAD:
            token = self._peek()
            if token.role == Role.NAME and self._is_verb(token):
                self._read_verb(token)
            elif token.role in (Role.NAME, Role.FRAME, *DETERMINERS):
                self._read_phrase()
            else:
                self._at += 1
                self.items += [token] * (token.role != Role.FILLER)
                if token.value in ACTIONS:
                    self._add_action(token.words[0])

    def _read_phrase(self) -> None:
        determiners: list[Token] = []
        names: list[Token] = []
        while True:
            token, has_noun = self._peek(), any(name.is_noun for name in names)
            if token.role == Role.FRAME and self._last_role() not in (Role.WITH, Role.RELATION, Role.AND):
                # A picture that opens a sentence is no thing, but in "a wall with a picture of a cat" it is.
                self._at += 1
                if has_noun:
                    break
                self.ignored += names
                return
            if token.role == Role.FRAME:
                self._tokens[self._at : self._at + 1] = self._named(token.words[:-1]), Token(Role.OF, "of")
                continue
            if (token.role == Role.POSTURE or token.value in ACTIONS) and self._is_no_verb(token, has_noun):
                names.append(self._named(token.words))
            elif token.role in DETERMINERS and not (has_noun or (names and token.role in (Role.A, Role.THE))):
                determiners.append(token)
            elif token.role == Role.NAME and not (names and self._ends(names[-1], token)):
                names.append(token)
            elif not (self._joins_adjectives(names) or (token.role == Role.FILLER and not has_noun)):
                break
            self._at += 1
        is_elided = self._peek().role in JOINS and self._peek(2).colour and self._peek(3).is_noun
        if is_elided and determiners and all(name.colour for name in names):  # "a red and a blue car"
            names.append(self._peek(3))
        self._add(determiners, names)

    def _is_no_verb(self, word: Token, has_noun: bool) -> bool:
        """Say whether this is the "stand" of "a fruit stand", or the "parked" of "two parked cars"."""
        if self._is_one() and word.text in ("stand", "rest", "ride") and self._peek(1).role != Role.RELATION:
            return True
        return not has_noun and (self._peek(-1).text in ("a", "the") or self._peek(1).is_noun)

    def _ends(self, last: Token, name: Token) -> bool:
        """Say whether a phrase ends between these two names."""
        if last.owns or (last.colour and name.is_noun and not (name.is_plural and self._is_one())):
            return False
        if last.is_noun:
            is_next = (
                self._is_list and bool(name.colour) and last.text not in DESCRIBING
            )  # "red car blue bus"
            return is_next or last.is_plural or self._follows_as_verb(name)
        return not name.is_noun and self._peek(1).role != Role.NAME and self._follows_as_verb(name)

    def _is_verb(self, name: Token) -> bool:
        """Say whether a name that comes after a phrase or a small word is a verb."""
        last, following = self._last_role(), self._peek(1).role
        if len(name.words) > 1 or last is None or name.colour:
            return False
        if last == Role.NAME:
            return self._follows_as_verb(name)
        if last in (Role.WHO, Role.IT, Role.NOT):
            return not name.is_plural or last != Role.NOT
        if following in (Role.A, Role.THE):  # "and eats a bone", "to catch a ball"
            return is_inflected_verb(name.text) or self._peek(-1).text == "to"
        is_predicate = last == Role.BE or (following != Role.NAME and not self._is_list)
        return is_predicate and not name.is_thing and is_inflected_verb(name.text) and not name.is_plural

    def _follows_as_verb(self, name: Token) -> bool:
        """Say whether a name that directly follows a noun is its verb."""
        following = self._peek(1).role
        if (
            len(name.words) > 1
            or name.colour
            or (self._is_list and name.is_thing and not name.text.endswith("ing"))
        ):
            return False
        if self._peek(-1).is_plural and not self._is_list:  # "dogs play", but "dogs cats and birds"
            return not (name.is_plural and name.is_noun)
        if not is_inflected_verb(name.text):
            return False
        if not name.is_plural:  # "a man painting a wall", but "an oil painting"
            is_doer = is_a(self._peek(-1).entry, "person", "animal")
            return (
                is_doer
                or following in DETERMINERS
                or not name.entry
                or name.entry.sort in ("place", "quality")
            )
        has_object = following in (Role.NAME, *DETERMINERS) and self._opener().role not in (
            Role.NUMBER,
            Role.SOME,
        )
        return self._is_one() or has_object or not (name.is_noun or self._opener().role == Role.NUMBER)

    def _joins_adjectives(self, names: list[Token]) -> bool:
        """Say whether this is the comma of "a big, fluffy dog", or the "and" of "an orange and white cat"."""
        following = self._peek(1)
        if not names or self._peek().role not in JOINS or following.role != Role.NAME:
            return False
        if names[-1].colour and following.colour:
            return True
        is_adjective = not any(name.is_noun or name.is_plural for name in names)
        return is_adjective and not following.is_noun and self._peek(2).role in (Role.NAME, *JOINS)

    def _add(self, determiners: list[Token], names: list[Token]) -> None:
        names = [name for name in names if not (name.text in WEATHER and self._add_aside(WEATHER[name.text]))]
        nouns = [name for name in names if name.is_noun]
        nouns = [noun for noun in nouns if noun.text not in DESCRIBING and not noun.colour] or nouns
        nouns = nouns or [name for name in names if not name.colour][-1:]
        if not nouns or (not determiners and not nouns[0].is_noun and self._last_role() == Role.BE):
            self._add_stand_in(determiners, names)
            return
        at = names.index(head := nouns[-1])
        before, after = names[:at], [name for name in names[at + 1 :] if not name.colour]
        phrase = self._phrase(head, [] if after and after[-1].is_plural else determiners)
        phrase.is_aside = bool(after) and not head.is_plural  # "a cat scratcher" adds no second cat
        colour = next((name for name in names if name.colour and name is not head), None)
        phrase.colour = colour.colour if colour else ""
        if head.text in PEOPLE and not phrase.is_label:
            people = self._phrase(self._named(["people"]), [])
            phrase.matches, phrase.entry, phrase.count = (
                people.matches,
                people.entry,
                phrase.count * PEOPLE[head.text],
            )
        if phrase.matches and head.words[1:] == [phrase.matches[0].label] and _loses_sense(phrase):
            self._add_aside(head.words[0])
        used = [colour, head] if phrase.is_known else []
        for noun in before:
            if noun not in nouns:
                continue
            other = self._phrase(noun, [])
            if other.entry and phrase.entry in kinds(other.entry):  # "an oak tree"
                phrase.entry, phrase.matches = other.entry, other.matches or phrase.matches
            elif noun.owns or self._is_list or _is_there(other, phrase):
                other.is_aside = not self._is_list
                phrase.whole = other if phrase.is_piece_of(other) and not self._is_list else None
                self.phrases.append(other)
            else:
                continue
            used.append(noun)
        if phrase.sort == "part" and determiners and determiners[0].text in ("its", "his", "her", "their"):
            phrase.whole = next((each for each in self.phrases if each.sort == "thing"), None)
        self.ignored += [name for name in names if name not in used]
        self.phrases.append(phrase)
        self.items.append(phrase)

    def _add_aside(self, word: str) -> bool:
        aside = self._phrase(self._named([word]), [])
        self.phrases += [replace(aside, is_aside=True)] * aside.is_known
        return aside.is_known

    def _phrase(self, name: Token, determiners: list[Token]) -> Phrase:
        found = name.found if name.entry else self._matcher.with_meaning(name.found, name.words)
        entry = name.entry if name.is_thing or found else None
        roles = frozenset(determiner.role for determiner in determiners)
        matches = self._matcher.ranked(found)
        # In a sentence, "pillows" is more likely a plural than the name of a rare label.
        if len(matches) > 1 and not self._is_label and _is_outdone(*matches[:2]):
            matches[:2] = matches[1], matches[0]
        return Phrase(name.text, matches, entry, self._count(name, determiners), roles)

    def _count(self, noun: Token, determiners: list[Token]) -> int:
        entry = noun.entry
        if entry and entry.sort in ("place", "stuff", "quality"):
            self.ignored += [word for word in determiners if word.role == Role.NUMBER and word.value != 1]
            return 0
        is_one_thing = (
            entry is not None and noun.text in entry.names and entry.word[-1] == noun.text[-1] == "s"
        )
        is_plural = noun.is_plural and not is_one_thing  # as "scissors" is not
        count = 0
        for before, word in pairwise([noun, *determiners]):
            if word.role == Role.NUMBER and before.role == Role.A and not is_plural:
                self.ignored.append(word)  # "a two storey house"
            elif word.role == Role.NUMBER:
                count = int(word.value)
            elif word.role == Role.GROUP:
                count = (count or 1) * (1 if is_one_thing and word.value == 2 else int(word.value))
            elif word.role == Role.SOME and (is_plural or is_a(entry, "animal")):  # but "lots of pizza"
                count = int(word.value)
        is_plural = is_plural and not any(word.role == Role.A for word in determiners)  # a lost apostrophe
        return count or (1 if not is_plural else _A_PAIR if entry and entry.sort != "thing" else _A_PLURAL)

    def _add_stand_in(self, determiners: list[Token], names: list[Token]) -> None:
        """Read a phrase that has no noun: "another", "a blue one", "her", or what follows "the car is"."""
        earlier = [item for item in self.items if isinstance(item, Phrase) and item.count]
        roles = {determiner.role for determiner in determiners}
        numbers = [word for word in determiners if word.role == Role.NUMBER]
        colour = next((name for name in names if name.colour and earlier), None)
        self.ignored += [name for name in names if name is not colour]
        if earlier and (numbers or Role.OTHER in roles):
            groups = [phrase for phrase in earlier if phrase.count > 1 and Role.A not in roles]
            like = groups[-1] if groups else earlier[-1 if Role.A in roles else 0]
            phrase = replace(like, determiners=frozenset([Role.OTHER]), member_of=like if groups else None)
            phrase.count, phrase.colour = (
                int(numbers[0].value) if numbers else 1,
                colour.colour if colour else "",
            )
            self.phrases.append(phrase)
            self.items.append(phrase)
            return
        self.ignored += numbers
        if colour and self._peek(-len(names) - 1).role != Role.NOT and not earlier[-1].colour:
            earlier[-1].colour = colour.colour
        elif colour:
            self.ignored.append(colour)
        is_her = [word.text for word in determiners] == ["her"]
        self.items.append(Token(Role.IT, "her") if is_her else Token(Role.VERB, ""))

    def _read_verb(self, verb: Token) -> None:
        self._at += 1
        self.items.append(Token(Role.VERB, verb.text))
        if not self._add_action(verb.text):
            self.ignored.append(verb)

    def _add_action(self, verb: str) -> bool:
        """A verb is matched only as an action: a car that "parks" is in no park."""
        matches = self._matcher.ranked(self._matcher.by_action(verb))
        is_negated = Role.NOT in (self._peek(-2).role, self._peek(-3).role)
        self.phrases += [Phrase(verb, matches, is_aside=True, negated=is_negated)] * bool(matches)
        return bool(matches)

    def _peek(self, ahead: int = 0) -> Token:
        return self._tokens[self._at + ahead]

    def _opener(self) -> Token:
        """Return the small word before the names that are being read."""
        return next(token for back in range(self._at + 2) if (token := self._peek(-back)).role != Role.NAME)

    def _is_one(self) -> bool:
        return self._opener().text in ("a", "an", "one", "another", "this")

    def _last_role(self) -> Role | None:
        last = self.items[-1] if self.items else None
        return Role.NAME if isinstance(last, Phrase) else last.role if last else None


def is_a(entry: Entry | None, *names: str) -> bool:
    return entry is not None and any(kind.name in names for kind in (entry, *kinds(entry)))


def _is_outdone(exact: Match, rival: Match) -> bool:
    return (
        rival.how in (How.INFLECTION, How.WORDS) and exact.images <= FEW_IMAGES and rival.score > exact.score
    )


def _loses_sense(phrase: Phrase) -> bool:
    """Say whether its label would be taken for something else, as "mouse" would for "computer mouse"."""
    usual, match = entry_for(phrase.matches[0].label), phrase.matches[0]
    return usual is not None and not phrase.is_a(usual.name) and match.fit <= OTHER_NAME


def _is_there(noun: Phrase, head: Phrase) -> bool:
    """Say whether a noun that describes another is in the scene too, as a "kitchen table" has its kitchen."""
    if any(sense.sort in ("stuff", "quality") for sense in senses(noun.text)):
        return False
    if "place" in (noun.sort, head.sort):
        return noun.sort == "place" or noun.is_a("person", "animal") or noun.is_label
    return head.is_piece_of(noun) or (noun.is_label and not head.is_label)
