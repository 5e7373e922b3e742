"""`reverie up`: a private Neo4j, the demo, the service and the explorer."""

import shlex
import sys
import threading
import time
from contextlib import suppress

from reverie import InvalidArgument, ReverieError
from reverie_graph.errors import DiskFull
from reverie_graph.local_neo4j import LocalNeo4j, LocalNeo4jError
from reverie_graph.store.graph_store import GraphStore
from reverie_server.cli.commands.scenes import scene_line
from reverie_server.cli.commands.serve import add_server_flags, cache_options
from reverie_server.cli.demo_offer import offer_demo
from reverie_server.cli.flags import Flags, whole_number
from reverie_server.cli.output import emit, note, say
from reverie_server.engine import Engine
from reverie_server.home import RunningUp, announce, claimed_home
from reverie_server.runtime.logs import log
from reverie_server.transport.process import Listening, serving, tune_process, wait_for_signal
from reverie_server.transport.rpc.access import Access
from reverie_server.transport.warm_up import compile_everything


def up(flags: Flags) -> None:
    flags.epilog = "State lives in REVERIE_HOME. Everything listens on 127.0.0.1 only."
    add_server_flags(flags, web_port=8080)
    port = whole_number(1, 65535)
    flags.add("--bolt-port", type=port, default=7687, help="Neo4j (default %(default)s)")
    flags.add("--browser-port", type=port, default=7474, help="Neo4j Browser (default %(default)s)")
    args = flags.parse()
    ports = [port for port in (args.port, args.web_port, args.bolt_port, args.browser_port) if port]
    if len(set(ports)) < len(ports):
        raise InvalidArgument("--port, --web-port, --bolt-port and --browser-port must all differ.")
    listening = Listening(Access(), args.port, args.web_port, args.max_calls)
    with claimed_home() as home:
        listening.require_free_ports()
        note("Starting Neo4j and compiling the solvers. The first time takes a minute or two.")
        compiling = threading.Thread(target=compile_everything, daemon=True)
        compiling.start()
        with LocalNeo4j(home, args.bolt_port, args.browser_port) as neo4j:
            settings = neo4j.settings
            try:
                with GraphStore(settings) as store:
                    offer_demo(store, home / "demo-was-loaded")
            except DiskFull as full:  # the graphs that are there can still be served
                note(f"The demo was not loaded. {full}")
            compiling.join()
            tune_process()
            with (
                Engine.from_neo4j(settings, **cache_options(args), writable=True) as engine,
                serving(engine, listening) as (address, url),
            ):
                running = RunningUp(address, url, neo4j.browser_url, settings.uri, str(neo4j.password_file))
                announce(running)
                emit(running)
                if not args.json:
                    welcome(running, engine)
                sys.stdout.flush()
                wait_for_signal(lambda: _revive(neo4j))
                note("Stopping.")
    note("Stopped. The graphs are kept.")


def _revive(neo4j: LocalNeo4j) -> None:
    if not neo4j.running:
        log.warning("restarting_neo4j")
        try:
            neo4j.start()
        except LocalNeo4jError as error:  # cached cues are still answered
            log.error("restart_failed", reason=str(error))
            time.sleep(10)


def welcome(up: RunningUp, engine: Engine) -> None:
    say("\nReverie is up.")
    suggestions = []
    with suppress(ReverieError):  # the sample is no reason to stop serving
        graphs = {graph.name: graph for graph in engine.graphs() if graph.labels}
        if graph := graphs.get("demo") or next(iter(graphs.values()), None):
            cue = (engine.labels("mouse", graph=graph.name) or engine.labels(graph=graph.name))[0].name
            say(f"\n  {scene_line(engine.imagine(cue, graph=graph.name))}")
            words = shlex.join([cue] if graph.is_default else [cue, "--graph", graph.name])
            suggestions = [f"reverie imagine {words}", f"reverie senses {words}"]
    say(f"\n  gRPC service   {up.address}\n  Explorer       {up.explorer_url}")
    say(f"  Neo4j Browser  {up.browser_url}\n                 user neo4j, password in {up.password_file}")
    say("\nIn another terminal, try:\n")
    for command in (*suggestions, "reverie load PATH --graph NAME"):
        say(f"  {command}")
    say("\nCtrl-C stops it all.")
