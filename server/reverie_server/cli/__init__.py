"""The `reverie` command. Each subcommand is a function, whose module is imported only when it runs."""

import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextvars import copy_context
from importlib import import_module

COMMANDS = {  # each with its module in commands/
    "up": ("up", "run a private Neo4j, the demo graph, the service and the explorer"),
    "serve": ("serve", "run the service alone, on any Neo4j"),
    "status": ("status", "say what runs, what is loaded and what is wrong"),
    "imagine": ("scenes", "imagine a scene from cues"),
    "senses": ("scenes", "split a cue into its contexts"),
    "elaborate": ("scenes", "add to a scene, and leave what is there where it is"),
    "wander": ("scenes", "daydream, from each scene to the next by one label"),
    "layout": ("layout", "place labels in a picture"),
    "predict": ("predictions", "say what else is probably in a scene"),
    "surprise": ("predictions", "say how odd each label is in the others' company"),
    "associations": ("predictions", "give the strengths of association among labels"),
    "resolve": ("lookups", "find the labels that your own words mean"),
    "observe": ("learning", "add an image to a graph"),
    "forget": ("learning", "remove images from a graph"),
    "consolidate": ("learning", "count what was observed into the stored graph now"),
    "score": ("lookups", "judge your own labels as a scene"),
    "trace": ("scenes", "show a solver's steps"),
    "neighbours": ("lookups", "list the labels that co-occur with cues"),
    "labels": ("lookups", "search a graph's labels"),
    "solvers": ("status", "list the solvers and their parameters"),
    "graphs": ("status", "list the loaded graphs"),
    "load": ("load", "load a corpus into Neo4j as a named graph"),
    "drop": ("database", "delete a graph"),
    "fetch": ("fetch", "download a public corpus"),
    "cypher": ("database", "run a read-only Cypher query"),
    "export": ("export", "write a graph's edges as CSV or GraphML, or its images as a corpus"),
    "evaluate": ("evaluate", "rerun the papers' experiments"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its own log repeats, at length, errors that we explain
    from reverie import ReverieError
    from reverie_graph.errors import GraphError
    from reverie_server.cli.output import note

    # Both clean up as Ctrl-C does, even in a script's background job, which starts with SIGINT ignored.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = lambda message, *_: note(f"Warning: {message}")
            status = copy_context().run(_run, sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        return 141
    except (ReverieError, GraphError) as error:
        note(f"reverie: {error}")
    except OSError as error:
        note(f"reverie: {error.filename}: {error.strerror}." if error.filename else f"reverie: {error}")
    except MemoryError:
        note("reverie: This needs more memory than there is. For a corpus, drop or merge rare labels.")
    except KeyboardInterrupt:
        return 130
    return 1


def _run(arguments: Sequence[str]) -> int:
    from reverie import __version__
    from reverie_server.cli.flags import Flags

    if arguments and (name := arguments[0]) in COMMANDS:
        module, summary = COMMANDS[name]
        command = getattr(import_module(f"{__name__}.commands.{module}"), name)
        return command(Flags(f"reverie {name}", summary, arguments[1:])) or 0
    flags = Flags("reverie", "Imagine labels that belong in one scene.")
    flags.add("--version", action="version", version=f"reverie {__version__}")
    commands = flags.add_subparsers(title="commands", metavar="COMMAND")
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    flags.parse_args(arguments)
    flags.print_help()
    return 0
