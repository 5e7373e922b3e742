"""The flags and the remarks that `predict` and `surprise` share."""

import argparse
from typing import Any

from reverie import InvalidArgument, Predictions, Surprise
from reverie.calls import Api
from reverie.text import quoted
from reverie_server.cli.connect import add_graph_options
from reverie_server.cli.output import listed, note
from reverie_server.cli.remarks import note_unknown


def add_evidence_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="*", metavar="LABEL", help="what was seen")
    parser.add_argument("--absent", action="append", metavar="LABEL", help="what is not there; may repeat")
    parser.add_argument(
        "--confidence",
        action="append",
        default=[],
        type=_confidence,
        metavar="LABEL=P",
        help="what is there with a chance from 0 to 1; may repeat",
    )
    parser.add_argument("--text", help="words of your own, which say what is there and what is not")
    parser.add_argument("--loose", action="store_true", help="take the graph's best match for each label")
    add_graph_options(parser)


def evidence_options(args: argparse.Namespace) -> dict[str, Any]:
    labels = dict.fromkeys(args.labels, 1.0) | dict(args.confidence)
    if not (labels or args.absent or args.text is not None):
        raise InvalidArgument("Say what you know: give labels, --absent, --confidence or --text.")
    return {"labels": labels} | {name: getattr(args, name) for name in ("absent", "text", "loose", "graph")}


def note_evidence(api: Api, found: Predictions | Surprise) -> None:
    for name, label in found.taken.items():
        if label != name:
            note(f"Took {quoted(label)} for {quoted(name)}.")
    note_unknown(api, found.unknown, found.graph)
    if found.ignored:
        note(f"Not used: {listed(found.ignored)}")


def _confidence(text: str) -> tuple[str, float]:
    try:
        label, chance = text.rsplit("=", 1)
        return label, float(chance)
    except ValueError:
        raise argparse.ArgumentTypeError("write it as LABEL=P, such as car=0.2") from None
