import argparse

from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.output import emit, listed, say, table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", metavar="LABEL")
    parser.add_argument(
        "--images",
        action=argparse.BooleanOptionalAction,
        help="look up the images that hold them all (default: if the graph has images)",
    )
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        score = api.score(args.labels, graph=args.graph, images=args.images)
    if args.json:
        emit(score)
        return
    rows = [
        [label, *(None if at == row else p for at, p in enumerate(score.probabilities[row]))]
        for row, label in enumerate(score.labels)
    ]
    table(["P(column | row)", *score.labels], rows)
    say(f"\nCoherence: {score.coherence:.3f}\nWeakest: {listed([score.weakest])}")
    say(f"Never together: {'; '.join(map(listed, score.missing_pairs)) or 'no pair'}")
    if score.images is not None:
        more = ", …" * (score.images > len(score.image_ids))
        say(
            f"Images that hold all: {score.images:,}"
            + f" ({listed(score.image_ids)}{more})" * bool(score.images)
        )
    elif args.images is None:
        say("Images that hold all: unknown, because this graph was loaded without its images")
    say(f"Provable from pair counts: {score.proven_images:,}")
