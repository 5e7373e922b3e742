import argparse

from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import emit, note, table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="words of your own")
    parser.add_argument("--limit", type=int, help="the most matches for a phrase (default 5)")
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        phrases = api.resolve(" ".join(args.text), graph=args.graph, limit=args.limit)
    if phrases.note and not all(phrase.matches for phrase in phrases):
        note(phrases.note)
    if args.json:
        for phrase in phrases:
            emit(phrase)
        return
    rows: list[list[object]] = []
    for phrase in phrases:
        matches: list[list[object]] = [[match.label, match.images, match.how] for match in phrase.matches]
        matches = matches or [["(no match)", None, None]]
        for rank, cells in enumerate(matches):
            rows.append([("not " * phrase.negated + phrase.text) * (rank == 0), *cells])
    table(["phrase", "label", "images", "matched by"], rows)
