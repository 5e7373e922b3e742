"""The English of descriptions: text -> `tokens` -> `chunks` -> `phrases` -> `clauses`."""

from typing import NamedTuple

from reverie_server.runtime.call import Call
from reverie_server.words.grammar.clauses import Clauses, Relation
from reverie_server.words.grammar.phrases import Phrase, Phrases
from reverie_server.words.grammar.tokens import Tokens
from reverie_server.words.matches import Matcher


class Sentence(NamedTuple):
    phrases: list[Phrase]
    relations: list[Relation]
    ignored: list[str]


def read(text: str, matcher: Matcher, call: Call) -> Sentence:
    """Read a normalised text."""
    tokens = Tokens(text, matcher, call)
    nouns = Phrases(tokens, matcher)
    clauses = Clauses(nouns.items)
    # Where the graph lacks it, the window of "a car window" would be laid out as a house's.
    pieces = [each for each in nouns.phrases if each.whole and each.sort != "part" and not each.is_label]
    phrases = [phrase for phrase in nouns.phrases if phrase not in pieces or not phrase.is_known]
    for phrase in phrases:
        if phrase.negated and phrase.entry:
            phrase.ruled_out = matcher.ruled_out(phrase.entry, tokens.company)
            call.pace()
    ignored = [token.text for token in nouns.ignored + clauses.ignored] + [piece.text for piece in pieces]
    return Sentence(phrases, clauses.relations, sorted(dict.fromkeys(ignored), key=text.find))
