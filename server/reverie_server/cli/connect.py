"""How a command finds the service, or stands in for it."""

import os

from reverie import Client, InvalidArgument, Unavailable
from reverie.calls import Api
from reverie_server.cli.corpus_options import add_read_options, read_options, refuse_read_options
from reverie_server.cli.flags import Args, Flags


def add_service_flags(flags: Flags) -> None:
    flags.add("--address", help="the service's HOST:PORT, or several with commas (REVERIE_ADDRESS)")
    flags.add("--timeout", type=float, default=30, metavar="SECONDS", help="each call's deadline")


def add_graph_flags(flags: Flags, in_process: bool = True) -> None:
    flags.add("--graph", default=os.getenv("REVERIE_GRAPH"), help="needed among several (REVERIE_GRAPH)")
    add_service_flags(flags)
    if in_process:
        flags.repeat("--corpus", "PATH|demo", "work in process, with no server")
        add_read_options(flags)


def given_address(args: Args) -> str | None:
    return args.address or os.environ.get("REVERIE_ADDRESS") or None


def service_address(args: Args) -> str | None:
    if address := given_address(args):
        return address
    from reverie_server.home import running_up

    return up.address if (up := running_up()) else None


def open_api(args: Args) -> Api:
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


def open_service_or_neo4j(args: Args, writable: bool = False) -> Api:
    """With only a Neo4j named, work on what `load` and `drop` would find there."""
    if os.environ.get("NEO4J_URI") and not given_address(args):
        from reverie_server.engine import Engine

        return Engine.from_neo4j(writable=writable)
    return open_api(args)
