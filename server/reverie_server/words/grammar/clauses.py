"""From noun phrases to what is said of them: where each thing is, and which are ruled out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reverie_server.words.grammar.phrases import Phrase
from reverie_server.words.grammar.small_words import ACTIONS, JOINS, NEED_A_NOUN, Role
from reverie_server.words.grammar.tokens import Token

_RELATING = Role.RELATION, Role.INVERSE
_PREDICATES = *_RELATING, Role.BE, Role.POSTURE, Role.VERB
_PRONOUNS = Role.IT, Role.EACH_OTHER
_SUPPORTS = "on", "in"
_CONTENTS = "food", "flower", "book", "toy", "animal"  # but a bottle "with two glasses" stands beside them
_SOFT = "bedding", "towel", "cushion", "pillow"


class Relation(NamedTuple):
    subject: Phrase
    name: str
    others: list[Phrase]


class _Step(NamedTuple):
    """A noun phrase or a pronoun, with the small words that lead to it."""

    lead: list[Token]
    noun: Phrase | Token

    def has(self, *roles: Role) -> bool:
        return any(token.role in roles for token in self.lead)

    @property
    def relation(self) -> Token | None:
        return self.lead[-1] if self.lead and self.lead[-1].role in _RELATING else None


class Clauses:
    """Reads a text's steps in turn. It marks the phrases that are negated, and gathers the relations."""

    def __init__(self, items: Sequence[Token | Phrase]) -> None:
        self.relations: list[Relation] = []
        self.ignored: list[Token] = []
        self._subjects: list[Phrase] = []  # what the clause is about
        self._lists: list[list[Phrase]] = [[]]  # all that has been named, in the lists that "and" makes
        self._link: Token | None = None  # the word that led to the latest list, unless that is the subjects
        self._placed: list[Phrase] = []  # what that word was said of
        self._unplaced: list[Token] = []  # such as "on the left", with nothing yet to be left of
        steps = list(_steps(items))
        _negate(steps)
        for step, following in pairwise(steps):
            self._read(step, following)
        for step in steps:
            verbs = [token for token in step.lead if token.role == Role.POSTURE or token.value in ACTIONS]
            if not (step.relation or (self.relations and step.noun is self.relations[-1].subject)):
                self.ignored += verbs
        self.ignored += self._unplaced * (not self.relations)

    def _read(self, step: _Step, following: _Step) -> None:
        noun, relation, latest = step.noun, step.relation, self._lists[-1]
        if step.has(Role.WHO):
            self._subjects, self._link = latest, None
        if step.has(Role.STOP) and not (relation and step.has(*_PREDICATES[2:], Role.NOT)):
            self._subjects, self._link = [], None
        if isinstance(noun, Token):
            self._read_pronoun(step, noun)
        elif relation:
            # In "on the table is a cat", the subject is still to come.
            if step.has(*JOINS) and not following.relation and following.has(Role.BE, Role.POSTURE):
                self._subjects = []
            self._name([noun], relation, self._attached(step, relation))
            self._state(step, [noun])
        elif noun.negated:
            return
        elif step.has(Role.OF) and latest:
            self._belong(latest[-1], noun)
        elif step.has(Role.WITH) and latest:
            self._accompany(step, noun, following)
        elif step.has(Role.VERB, Role.POSTURE, Role.LINK) and self._subjects and not step.has(*JOINS):
            self._name([noun], step.lead[-1])
        elif self._continues_list(step, following):
            latest.append(noun)
            self._state(step, [noun])
        elif not self._subjects and self._link and self._link.role in _RELATING:
            role = Role.RELATION if self._link.role == Role.INVERSE else Role.INVERSE
            self._name(subjects := [noun], Token(role, "", self._link.value), latest)
            self._subjects = subjects
            self._state(step, subjects)
        else:
            self._subjects = self._name([noun], None)

    def _name(self, things: list[Phrase], link: Token | None, placed: Sequence[Phrase] = ()) -> list[Phrase]:
        self._lists.append(things)
        self._link, self._placed = link, list(placed)
        return things

    def _attached(self, step: _Step, relation: Token) -> list[Phrase]:
        """Return what a relation is said of: the clause's subjects, or else the things just named."""
        latest, subjects, link = self._lists[-1], self._subjects, self._link
        if not (subjects and link and latest) or latest[-1].negated or not latest[-1].count:
            return subjects
        is_being = latest[-1].is_a("person", "animal")
        is_new_verb = any(
            word.role in (Role.AND, Role.BE) or word.text.endswith("s") for word in step.lead[:-1]
        )
        if not any(subject.count for subject in subjects):  # "a kitchen with a bowl on the table"
            self._subjects = latest
        elif is_new_verb or link.role == Role.INVERSE:
            pass
        elif relation.role == Role.INVERSE:  # "a cat by a table covered with books"
            return latest
        elif link.role == Role.WITH:  # but "a man with a map" or "a vase with roses" is itself on the bench
            is_portable = subjects[0].entry and subjects[0].entry.support == "surface"
            carries = is_portable or subjects[0].is_a("person", "animal", "container")
            if (is_being and relation.value not in ACTIONS) or not carries:
                self._subjects = latest
        elif relation.value in ACTIONS:
            return latest if latest[-1].is_a("person") and link.value not in ACTIONS else subjects
        elif relation.value in (*_SUPPORTS, link.value) and link.value not in ("holding", "wearing"):
            return latest if is_being or link.role == Role.RELATION else subjects  # "on a blanket on a bed"
        return self._subjects

    def _state(self, step: _Step, others: list[Phrase]) -> None:
        """Say of these things the relation that led to the latest list, if one did."""
        link = self._link
        if link is None or link.role not in _RELATING:
            return
        if step.has(Role.NOT, Role.NO) and link.value not in ACTIONS:
            self.ignored.append(Token(Role.NOT, f"not {link.text}"))
            self._placed = []
        for subject in self._placed:
            for other in (each for each in others if each.count or link.value != "holding"):  # not grass
                link.value = _meant(subject, str(link.value), other, step.has(Role.POSTURE))
                if link.value in ("holding", "riding") and not other.determiners and subject.count > 1:
                    other.count = subject.count if other.count > 1 else other.count  # "two men riding horses"
                one, two = (other, subject) if link.role == Role.INVERSE else (subject, other)
                said = [each for each in self.relations if each[:2] == (one, "between")]
                if link.value == "between" and said:
                    said[-1].others.append(two)
                elif one is not two and not (link.value == "in" and two.is_a("sun")):
                    self.relations.append(Relation(one, str(link.value), [two]))

    def _continues_list(self, step: _Step, following: _Step) -> bool:
        """Say whether a phrase joins those before it, and does not start a clause of its own."""
        latest, link = self._lists[-1], self._link
        if not self._subjects or step.has(*_PREDICATES) or getattr(step.noun, "member_of", None) in latest:
            return False
        if link is None or latest is self._subjects:
            return latest is self._subjects
        if link.value == "between":
            return len(latest) == 1 and latest[0].count < 2
        if link.role == Role.WITH:
            return True
        has_one_object = link.role == Role.RELATION and link.value in (*_SUPPORTS, "under", "riding")
        return step.has(*JOINS) and not has_one_object and not following.has(*_PREDICATES)

    def _accompany(self, step: _Step, thing: Phrase, following: _Step) -> None:
        """Read "with". A person wears or holds what is worn or held, and a basket has its eggs in it."""
        host = self._lists[-1][-1]
        if not host.is_a("person") and self._subjects:
            host = self._subjects[-1]
        if thing.sort == "worn" and host.is_a("person", "animal"):
            self._name([thing], Token(Role.RELATION, "with", "wearing"), [host])
        elif thing.entry and thing.entry.at == "held" and host.is_a("person"):
            self._name([thing], Token(Role.RELATION, "with", "holding"), [host])
        else:
            is_placed_next = following.relation and isinstance(following.noun, Token)  # "beside it"
            if thing.count > 1 and thing.is_a(*_CONTENTS) and not is_placed_next:
                self._fill(self._lists[-1][-1], thing)
            self._name([thing], Token(Role.WITH, "with"))
        self._state(step, [thing])

    def _belong(self, one: Phrase, other: Phrase) -> None:
        """Read "of", as in "a bowl of apples" and "the seat of a motorcycle"."""
        if not self._fill(one, other) and (not one.is_known or one.is_piece_of(other)):
            one.whole = other

    def _fill(self, vessel: Phrase, contents: Phrase) -> bool:
        """Put things in a container or on a dish, and say whether it is one."""
        if is_filled := vessel.is_a("container", "tableware") and contents.count > 0:
            self.relations.append(Relation(contents, "in" if vessel.is_a("container") else "on", [vessel]))
        return is_filled

    def _read_pronoun(self, step: _Step, pronoun: Token) -> None:
        relation, latest = step.relation, self._lists[-1]
        if relation is None:
            if step.has(Role.STOP, *JOINS) or not self._subjects:
                subjects = {each.subject for each in self.relations}
                suited = sorted(self._suited(step, []), key=lambda things: things[0] not in subjects)
                self._subjects = self._name(suited[0] if suited else [], None)
            return
        is_object = self._link is not None and self._link.role == Role.RELATION and self._link.text != "with"
        placed = self._subjects if is_object else latest
        if pronoun.role == Role.EACH_OTHER:
            pairs = list(pairwise(placed)) or [(one, one) for one in placed]
            self.relations += [Relation(one, str(relation.value), [other]) for one, other in pairs]
            return
        suited = self._suited(step, placed)
        if not pronoun.text:  # "in the background" is behind what the text is about, which comes first
            suited = sorted(suited, key=lambda things: things[0] not in self._subjects)
        if not suited and len(placed) > 1:  # "a table and a cat under it"
            suited, placed = [placed[:1]], placed[1:]
        self._state(step, self._name(suited[0] if suited else [], relation, placed))
        if not suited and not pronoun.text:
            self._unplaced.append(relation)

    def _suited(self, step: _Step, placed: list[Phrase]) -> list[list[Phrase]]:
        """Return what a pronoun may stand for, the latest first."""
        words = {step.noun.text, *(step.relation.words if step.relation else ())}
        lists = [
            [one for one in things if one.count and not one.negated and one not in placed]
            for things in reversed(self._lists)
        ]
        if words & {"they", "them", "their"}:
            return [things for things in lists if sum(one.count for one in things) > 1]
        is_being = words & {"he", "him", "his", "she", "her"}
        each = (one for things in lists for one in reversed(things))
        return [[one] for one in each if not is_being or one.is_a("person", "animal")]


def _meant(subject: Phrase, relation: str, other: Phrase, is_posed: bool) -> str:
    """Return what "in" or "on" means of these two. A woman "on a laptop" uses it, unless she sits on it."""
    if relation == "in" and other.sort == "worn" and subject.is_a("person"):
        return "wearing"
    if relation == "on" and other.is_a("telephone", "leash") and subject.is_a("person", "dog"):
        return "wearing" if other.sort == "worn" else "holding"
    if relation == "on" and subject.is_a("person") and other.entry and not is_posed:
        is_off_ground = other.entry.support in ("surface", "wall") and not other.is_a(*_SOFT)
        if is_off_ground or other.is_a("musical instrument", "easel", "appliance"):
            return "near"
    return relation


def _steps(items: Sequence[Token | Phrase]) -> Iterator[_Step]:
    """Yield each step, then what is left. A relation with no noun, as in "a cat on top", gets a pronoun."""
    lead: list[Token] = []
    for item, following in zip(items, [*items[1:], Token(Role.STOP, "")], strict=False):
        if isinstance(item, Phrase) or item.role in _PRONOUNS:
            yield _Step(lead, item)
            lead = []
            continue
        lead.append(item)
        has_noun = isinstance(following, Phrase) or following.role in (*_PRONOUNS, Role.NO)
        needs_noun = item.text in NEED_A_NOUN or (item.value in ACTIONS and len(item.words) < 3)
        if item.role in _RELATING and not (has_noun or needs_noun):
            yield _Step(lead, Token(Role.IT, ""))
            lead = []
    yield _Step([*lead, Token(Role.STOP, "")], Token(Role.STOP, ""))


def _negate(steps: list[_Step]) -> None:
    """Mark each phrase that follows a negation, and the rest of its list."""
    negation, listed, is_closed = "", 0, False
    for step, following in pairwise(steps):
        phrase, opened = step.noun, False
        for token in step.lead:
            if token.role in (Role.NO, Role.NOT):
                negation, listed, is_closed, opened = token.text, 0, False, True
            # "Not under a table" leaves the table, but "not wearing a hat" rules the hat out.
            elif token.role == Role.STOP or (token.role in _RELATING and token.value not in ACTIONS):
                negation = ""
            if not opened and token.role not in (*JOINS, Role.OF):
                negation = ""
        if isinstance(phrase, Token):
            negation = ""
            continue
        joins, said = [token.text for token in step.lead], phrase.determiners
        if not opened and "or" not in joins and not step.has(Role.OF):
            is_next_item = step.has(Role.COMMA) and (is_closed or ("and" in joins and listed == 1))
            is_next_clause = (Role.A in said or Role.THE in said) and (
                negation == "no" or following.has(*_PREDICATES)
            )
            if is_next_item or is_next_clause or Role.NUMBER in said:
                negation = ""
        phrase.negated, listed, is_closed = bool(negation), listed + 1, not opened and step.has(Role.AND)
        if phrase.whole and negation:
            phrase.whole.negated = True
