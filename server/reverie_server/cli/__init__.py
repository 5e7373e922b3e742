"""The `reverie` command. Each subcommand is a module, imported only when it runs."""

import argparse
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

COMMANDS = {
    "up": "run a private Neo4j, the demo graph, the service and the explorer",
    "serve": "run the service alone, on any Neo4j",
    "status": "say what runs, what is loaded and what is wrong",
    "imagine": "imagine a scene from cues",
    "senses": "split a cue into its contexts",
    "elaborate": "add to a scene, and leave what is there where it is",
    "wander": "daydream, from each scene to the next by one label",
    "layout": "place labels in a picture",
    "predict": "say what else is probably in a scene",
    "surprise": "say how odd each label is in the others' company",
    "associations": "give the strengths of association among labels",
    "resolve": "find the labels that your own words mean",
    "observe": "add an image to a graph",
    "forget": "remove images from a graph",
    "consolidate": "count what was observed into the stored graph now",
    "score": "judge your own labels as a scene",
    "trace": "show a solver's steps",
    "neighbours": "list the labels that co-occur with cues",
    "labels": "search a graph's labels",
    "solvers": "list the solvers and their parameters",
    "graphs": "list the loaded graphs",
    "load": "load a corpus into Neo4j as a named graph",
    "drop": "delete a graph",
    "fetch": "download a public corpus",
    "cypher": "run a read-only Cypher query",
    "export": "write a graph's edges as CSV or GraphML, or its images as a corpus",
    "evaluate": "rerun the papers' experiments",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Leave out the usage, whose dozens of flags would bury the mistake."""
        from reverie_server.cli.output import note

        note(f"{self.prog}: error: {message.removesuffix('.')}. See `{self.prog} --help`.")
        self.exit(2)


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
            status = _run(list(sys.argv[1:] if arguments is None else arguments))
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


def _run(arguments: list[str]) -> int:
    from reverie import __version__

    if arguments and arguments[0] in COMMANDS:
        name = arguments[0]
        command = import_module(f"{__name__}.commands.{name}")
        parser = _Parser(f"reverie {name}", description=COMMANDS[name], allow_abbrev=False)
        parser.add_argument(
            "--json", action="store_true", help="print one JSON object a line, and nothing else"
        )
        command.configure(parser)
        return command.run(parser.parse_intermixed_args(arguments[1:])) or 0
    parser = _Parser("reverie", description="Imagine labels that belong in one scene.")
    parser.add_argument("--version", action="version", version=f"reverie {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(arguments)
    parser.print_help()
    return 0
