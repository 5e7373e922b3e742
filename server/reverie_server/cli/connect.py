"""How a command finds the service, or stands in for it."""

import argparse
import os

from reverie import Client, InvalidArgument, Unavailable
from reverie.calls import Api
from reverie_graph.store.settings import Neo4jSettings
from reverie_server.cli.corpus_options import add_read_options, read_options, refuse_read_options


def add_service_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--address", help="the service's HOST:PORT, or several with commas (REVERIE_ADDRESS)")
    parser.add_argument("--timeout", type=float, default=30, metavar="SECONDS", help="each call's deadline")


def add_graph_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--graph",
        default=os.environ.get("REVERIE_GRAPH"),
        help="needed when several are loaded (REVERIE_GRAPH)",
    )


def add_graph_options(parser: argparse.ArgumentParser) -> None:
    add_graph_option(parser)
    add_service_options(parser)
    parser.add_argument(
        "--corpus", action="append", metavar="PATH|demo", help="work in process, with no server; may repeat"
    )
    add_read_options(parser)


def given_address(args: argparse.Namespace) -> str | None:
    return args.address or os.environ.get("REVERIE_ADDRESS") or None


def service_address(args: argparse.Namespace) -> str | None:
    if address := given_address(args):
        return address
    from reverie_server.home import running_up

    return up.address if (up := running_up()) else None


def open_api(args: argparse.Namespace) -> Api:
    if getattr(args, "corpus", None):
        if args.address:
            raise InvalidArgument("Give --corpus or --address, not both.")
        from reverie_graph.corpus import read_corpus
        from reverie_server.cli.progress import announce_compiling
        from reverie_server.engine import Engine, graph_name

        announce_compiling()
        corpus = read_corpus(args.corpus, read_options(args))
        return Engine.over(corpus, args.graph or graph_name(args.corpus[0]))
    refuse_read_options(args)
    address = service_address(args)
    if address is None:
        in_process = ", or work in process with --corpus demo" * hasattr(args, "corpus")
        raise Unavailable(
            "No service was found. Run `reverie up` in another terminal, "
            f"or name one with --address{in_process}."
        )
    # The token and TLS variables are for other servers: `up` has neither.
    return Client(address, timeout=args.timeout, tls=None if given_address(args) else False)


def open_service_or_neo4j(args: argparse.Namespace, writable: bool = False) -> Api:
    """With only a Neo4j named, work on what `load` and `drop` would find there."""
    if os.environ.get("NEO4J_URI") and not given_address(args):
        from reverie_server.engine import Engine

        return Engine.from_neo4j(writable=writable)
    return open_api(args)


def neo4j_settings() -> Neo4jSettings:
    from reverie_server import home

    return home.neo4j_settings()
