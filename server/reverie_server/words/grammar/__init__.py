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
    for doer, _, gear in nouns.gear:
        if doer.negated:
            nouns.phrases.remove(gear)
    # Where the graph lacks it, the window of "a car window" would be laid out as a house's.
    unused = [each for each in nouns.phrases if each.whole and each.sort != "part" and not each.is_label]
    # "A man cooking" is in a kitchen, but any other noun may say better where he is.
    venues = [each for each in nouns.phrases if each.matches and not (each.entry or each.is_label)]
    if not all(each.is_a("person") or each in venues for each in nouns.phrases):
        unused += venues
    phrases = [phrase for phrase in nouns.phrases if phrase not in unused or not phrase.is_known]
    for phrase in phrases:
        if phrase.negated and phrase.entry:
            phrase.ruled_out = matcher.ruled_out(phrase.entry, tokens.company)
            call.pace()
    ignored = [token.text for token in nouns.ignored + clauses.ignored] + [each.text for each in unused]
    relations = [Relation(doer, name, [gear]) for doer, name, gear in nouns.gear] + clauses.relations
    return Sentence(phrases, relations, sorted(dict.fromkeys(ignored), key=text.find))
