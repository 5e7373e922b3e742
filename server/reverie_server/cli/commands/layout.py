import argparse

from reverie_server.cli.changes import box_setting
from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.layouts import add_layout_files, layout_files, show_layout, write_layout
from reverie_server.cli.output import emit, say


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", nargs="+", metavar="LABEL")
    add(
        "--pin",
        action="append",
        default=[],
        type=box_setting,
        metavar="LABEL=X,Y,X,Y",
        help="fix a box; may repeat",
    )
    add(
        "--temperature",
        type=float,
        default=0,
        help="0 is the typical layout (the default); 1 draws a fresh one",
    )
    add("--seed", type=int, help="repeats a drawn layout")
    add("--method", help="relations (the default), or soilie for SOILIE's rule")
    add_layout_files(parser)
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    files = layout_files(args)
    with open_api(args) as api:
        layout = api.layout(
            args.labels, dict(args.pin), args.temperature, args.seed, method=args.method, graph=args.graph
        )
    if args.json:
        emit(layout)
    else:
        say(f"{layout.method} on {layout.graph}" + f", seed {layout.seed}" * bool(layout.temperature))
        show_layout(layout)
    write_layout(layout, files)
