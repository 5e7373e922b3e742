import argparse

from reverie_server.cli.changes import box_setting
from reverie_server.cli.connect import add_graph_options, open_api
from reverie_server.cli.descriptions import add_description_options, description_options
from reverie_server.cli.layouts import add_layout_options, layout_files, note_unmet, show_layout, write_layout
from reverie_server.cli.output import emit, say
from reverie_server.cli.remarks import note_ignored


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", nargs="*", metavar="LABEL", help="a repeated one is another object")
    add("--text", help="words of your own, such as 'two cats under a table'")
    add_description_options(parser)
    add(
        "--pin",
        action="append",
        default=[],
        type=box_setting,
        metavar="ID=X,Y,X,Y",
        help="fix a box; may repeat",
    )
    add("--temperature", type=float, default=0, help="0 is the typical layout (the default); 1 varies it")
    add("--seed", type=int, help="repeats a varied layout")
    add("--method", help="relations (the default), or soilie for SOILIE's rule")
    add_layout_options(parser)
    add_graph_options(parser)


def run(args: argparse.Namespace) -> None:
    files = layout_files(args)
    options = {
        name: getattr(args, name) for name in ("temperature", "seed", "text", "aspect", "method", "graph")
    }
    with open_api(args) as api:
        layout = api.layout(args.labels, dict(args.pin), **options, **description_options(args))
    note_ignored(layout.ignored)
    note_unmet(layout)
    if args.json:
        emit(layout)
    else:
        say(f"{layout.method} on {layout.graph}" + f", seed {layout.seed}" * bool(layout.temperature))
        show_layout(layout)
    write_layout(layout, files, args)
