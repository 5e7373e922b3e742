import argparse
import shlex

from reverie import Description, Phrases
from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import emit, listed, note, say, table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="words of your own")
    parser.add_argument("--limit", type=int, help="the most matches for a phrase (default 5)")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        phrases = api.resolve(" ".join(args.text), graph=args.graph, limit=args.limit)
    if args.json:
        for phrase in phrases:
            emit(phrase.to_dict() | {"description": phrases.description, "ignored": phrases.ignored})
        return
    _show_matches(phrases)
    if phrases.description.labels:
        say(f"\nAs arguments of imagine:\n  {shlex.join(_arguments(phrases.description))}")
    if phrases.ignored:
        say(f"\nNot used: {listed(phrases.ignored)}")
    if phrases.note and not all(phrase.matches for phrase in phrases):
        note(phrases.note)


def _show_matches(phrases: Phrases) -> None:
    rows: list[list[object]] = []
    for phrase in phrases:
        matches: list[list[object]] = [[match.label, match.images, match.how] for match in phrase.matches]
        matches = matches or [["(no match)", None, None]]
        for rank, cells in enumerate(matches):
            rows.append([("not " * phrase.negated + phrase.text) * (rank == 0), *cells])
    table(["phrase", "label", "images", "matched by"], rows)


def _arguments(description: Description) -> list[str]:
    flags = [("--count", f"{label}={count}") for label, count in description.counts.items()]
    for subject, relation, other in description.relations:
        others = [other] if isinstance(other, str) else other
        flags.append(("--relation", ",".join(listed([part]) for part in (subject, relation, *others))))
    flags += [("--colour", f"{name}={colour}") for name, colour in description.colours.items()]
    flags += [("--kind", f"{name}={kind}") for name, kind in description.kinds.items()]
    flags += [("--exclude", label) for label in description.absent]
    return [*description.labels, *(word for flag in flags for word in flag)]
