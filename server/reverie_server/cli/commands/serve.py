import argparse
import os
import sys
from pathlib import Path

from reverie import InvalidArgument
from reverie_graph.errors import StoreUnavailable
from reverie_server.cli.connect import neo4j_settings
from reverie_server.cli.output import emit
from reverie_server.cli.server_options import add_server_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Neo4j is named by NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE."
    parser.add_argument(
        "--host", default="127.0.0.1", help="another needs a token and TLS, or --trusted-network"
    )
    add_server_options(parser, web_port=None)
    parser.add_argument(
        "--writable", action="store_true", help="let gRPC callers observe, forget and consolidate"
    )
    parser.add_argument("--trusted-network", action="store_true", help="everyone who can reach it may call")
    parser.add_argument(
        "--token-file", type=Path, help="holds the token that callers must send (REVERIE_TOKEN)"
    )
    parser.add_argument("--tls-cert", type=Path, help="a PEM certificate chain")
    parser.add_argument("--tls-key", type=Path, help="its PEM key")


def run(args: argparse.Namespace) -> None:
    from reverie_server.engine import Engine
    from reverie_server.runtime.logs import log
    from reverie_server.transport.process import Listening, serving, tune_process, wait_for_signal
    from reverie_server.transport.rpc.access import Access
    from reverie_server.transport.warm_up import compile_everything

    access = Access(args.host, _token(args.token_file), args.tls_cert, args.tls_key, args.trusted_network)
    listening = Listening(access, args.port, args.web_port, args.max_calls)
    listening.require_free_ports()
    settings = neo4j_settings()
    log.info("starting", neo4j=settings.describe())
    compile_everything()
    with Engine.from_neo4j(
        settings, cache_bytes=args.cache_mb * 2**20, warm=not args.no_warm, writable=args.writable
    ) as engine:
        outage = engine.service.catalogue.reads.outage
        if outage and not isinstance(outage, StoreUnavailable):
            raise outage  # a wrong password does not mend itself, but an absent Neo4j may come
        tune_process()
        with serving(engine, listening) as (address, url):
            catalogue = engine.service.catalogue
            if outage := catalogue.reads.outage:
                log.warning("neo4j_away", reason=f"{outage} Graphs will be served once it answers.")
            graphs = "not known yet" if outage else sorted(catalogue.followers)
            log.info("serving", address=address, explorer=url, graphs=graphs)
            if args.json:
                emit({"address": address, "explorer_url": url})
                sys.stdout.flush()
            wait_for_signal()
            log.info("draining")
    log.info("stopped")


def _token(file: Path | None) -> str:
    if file is None:
        return os.environ.get("REVERIE_TOKEN", "").strip()
    if token := file.read_text("utf-8-sig", "replace").strip():
        return token
    raise InvalidArgument(f"The token file {file} is empty.")
