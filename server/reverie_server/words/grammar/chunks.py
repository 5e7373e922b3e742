"""From tokens to chunks: where each noun phrase starts and ends, and which names are verbs.

Many English words are both nouns and verbs, so each rule goes by a word's neighbours.
"""

from collections.abc import Iterator
from typing import NamedTuple

from reverie_server.words.english import is_inflected_verb
from reverie_server.words.grammar.small_words import ACTIONS, DESCRIBING, DETERMINERS, JOINS, Role
from reverie_server.words.grammar.tokens import Token, Tokens, is_a

_END = [Token(Role.STOP, "")] * 4  # so that the reader can look ahead, and back from the start


class Chunk(NamedTuple):
    """The words of a noun phrase, such as "two" and "big red cars"."""

    determiners: list[Token]
    names: list[Token]
    follows: Role  # the role of what comes before it
    is_frame: bool = False  # it ends in "photo of"


class Chunks:
    def __init__(self, tokens: Tokens) -> None:
        self._named, self._tokens, self._at = tokens.named, [*tokens, *_END], 0
        self._last = Role.STOP  # the role of the last item, and NAME for a chunk
        # A text with no small words, such as "dog ball park", is a list in which every noun counts.
        self.is_list = all(token.role in (Role.NAME, *JOINS) for token in self._tokens[: -len(_END)])

    def __iter__(self) -> Iterator[Token | Chunk]:
        while (token := self._peek()) is not _END[0]:
            if token.role == Role.NAME and self._is_verb(token):
                token = Token(Role.VERB, token.text)
            if token.role in (Role.NAME, Role.FRAME, *DETERMINERS):
                yield (chunk := self._chunk())
                self._last = self._last if chunk.is_frame else Role.NAME
                continue
            self._at += 1
            if token.role != Role.FILLER:
                yield token
                self._last = token.role

    def _chunk(self) -> Chunk:
        chunk = Chunk([], [], self._last)
        determiners, names = chunk.determiners, chunk.names
        while True:
            token, has_noun = self._peek(), any(name.is_noun for name in names)
            if token.role == Role.FRAME and self._last not in (Role.WITH, Role.RELATION, Role.AND):
                self._at += 1
                return chunk._replace(is_frame=not has_noun)
            if token.role == Role.FRAME:  # in "a wall with a picture of a cat", the picture is a thing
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
        shares_noun = self._peek().role in JOINS and self._peek(2).colour and self._peek(3).is_noun
        if shares_noun and determiners and all(name.colour for name in names):  # "a red and a blue car"
            names.append(self._peek(3))
        return chunk

    def _ends(self, last: Token, name: Token) -> bool:
        """Say whether a chunk ends between these two names."""
        if last.owns or (last.colour and name.is_noun and not (name.is_plural and self._is_one())):
            return False
        if not last.is_noun:
            return not name.is_noun and self._peek(1).role != Role.NAME and self._follows_as_verb(name)
        if self.is_list and name.colour and last.text not in DESCRIBING:  # "red car blue bus"
            return True
        return last.is_plural or self._follows_as_verb(name)

    def _joins_adjectives(self, names: list[Token]) -> bool:
        """Say whether this is the comma of "a big, fluffy dog", or the "and" of "an orange and white cat"."""
        following = self._peek(1)
        if not names or self._peek().role not in JOINS or following.role != Role.NAME:
            return False
        if names[-1].colour and following.colour:
            return True
        is_adjective = not any(name.is_noun or name.is_plural for name in names)
        return is_adjective and not following.is_noun and self._peek(2).role in (Role.NAME, *JOINS)

    def _is_verb(self, name: Token) -> bool:
        """Say whether a name that comes after a chunk or a small word is a verb."""
        following = self._peek(1).role
        if len(name.words) > 1 or not self._at or name.colour:
            return False
        if self._last == Role.NAME:
            return self._follows_as_verb(name)
        if self._last in (Role.WHO, Role.IT, Role.NOT):
            return not name.is_plural or self._last != Role.NOT
        if following in (Role.A, Role.THE):  # "and eats a bone", "to catch a ball"
            return is_inflected_verb(name.text) or self._peek(-1).text == "to"
        is_predicate = self._last == Role.BE or (following != Role.NAME and not self.is_list)
        return is_predicate and not (name.is_thing or name.is_plural) and is_inflected_verb(name.text)

    def _follows_as_verb(self, name: Token) -> bool:
        """Say whether a name that directly follows a noun is its verb."""
        noun, following = self._peek(-1), self._peek(1).role
        if len(name.words) > 1 or name.colour:
            return False
        if self.is_list and name.is_thing and not name.text.endswith("ing"):
            return False
        if noun.is_plural and not self.is_list:  # "dogs play", but "dogs cats and birds"
            return not (name.is_plural and name.is_noun)
        if not is_inflected_verb(name.text):
            return False
        if not name.is_plural:  # "a man painting", but "an oil painting"
            is_solid = name.is_thing and name.entry is not None and name.entry.sort != "place"
            return not is_solid or following in DETERMINERS or is_a(noun.entry, "person", "animal")
        if self._opener().role in (Role.NUMBER, Role.SOME):  # "two dog kennels"
            return self._is_one()
        return self._is_one() or following in (Role.NAME, *DETERMINERS) or not name.is_noun

    def _is_no_verb(self, word: Token, has_noun: bool) -> bool:
        """Say whether this is the "stand" of "a fruit stand", or the "parked" of "two parked cars"."""
        if self._is_one() and word.text in ("stand", "rest", "ride") and self._peek(1).role != Role.RELATION:
            return True
        return not has_noun and (self._peek(-1).text in ("a", "the") or self._peek(1).is_noun)

    def _is_one(self) -> bool:
        return self._opener().text in ("a", "an", "one", "another", "this")

    def _opener(self) -> Token:
        """Return the small word before the names that are being read."""
        before = (self._peek(-back) for back in range(1, self._at + 2))
        return next(token for token in before if token.role != Role.NAME)

    def _peek(self, ahead: int = 0) -> Token:
        return self._tokens[self._at + ahead]
