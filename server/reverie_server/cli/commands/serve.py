"""`reverie serve`: the service alone."""

import os
import sys
from pathlib import Path
from typing import Any

from reverie import InvalidArgument
from reverie_graph.errors import StoreUnavailable
from reverie_server.cli.flags import Args, Flags, whole_number
from reverie_server.cli.output import emit
from reverie_server.home import neo4j_settings


def serve(flags: Flags) -> None:
    flags.epilog = "Neo4j is named by NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE."
    flags.add("--host", default="127.0.0.1", help="another needs a token and TLS, or --trusted-network")
    add_server_flags(flags, web_port=None)
    flags.switch("--writable", "let gRPC callers observe, forget and consolidate")
    flags.switch("--trusted-network", "everyone who can reach it may call")
    flags.add("--token-file", type=Path, help="holds the token that callers must send (REVERIE_TOKEN)")
    flags.add("--tls-cert", type=Path, help="a PEM certificate chain")
    flags.add("--tls-key", type=Path, help="its PEM key")
    args = flags.parse()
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
    with Engine.from_neo4j(settings, **cache_options(args), writable=args.writable) as engine:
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
            emit({"address": address, "explorer_url": url})
            sys.stdout.flush()
            wait_for_signal()
            log.info("draining")
    log.info("stopped")


def add_server_flags(flags: Flags, web_port: int | None) -> None:
    """Add those that `up` has too."""
    port, calls, default = whole_number(0, 65535), whole_number(2, 10_000), "(default %(default)s)"
    flags.add("--port", type=port, default=50051, help=f"gRPC; 0 for any {default}")
    flags.add("--web-port", type=port, default=web_port, help=f"the explorer and /metrics {default}")
    flags.add("--cache-mb", type=whole_number(0, 2**20), default=256, help=f"memory for graph rows {default}")
    flags.switch("--no-warm", "read rows only when a call needs them")
    flags.add("--max-calls", type=calls, default=128, help=f"the most at work or waiting at once {default}")


def cache_options(args: Args) -> dict[str, Any]:
    return {"cache_bytes": args.cache_mb * 2**20, "warm": not args.no_warm}


def _token(file: Path | None) -> str:
    if file is None:
        return os.environ.get("REVERIE_TOKEN", "").strip()
    if token := file.read_text("utf-8-sig", "replace").strip():
        return token
    raise InvalidArgument(f"The token file {file} is empty.")
