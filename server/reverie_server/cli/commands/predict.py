import argparse

from reverie_server.cli.connect import open_api
from reverie_server.cli.evidence import add_evidence_options, evidence_options, note_evidence
from reverie_server.cli.output import emit, listed, note, say, table
from reverie_server.cli.scene_options import add_steering_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_evidence_options(parser)
    parser.add_argument("--limit", type=int, help="the most to list (default 10)")
    parser.add_argument("--rank", choices=("likely", "telling"), help="telling: by what the evidence raised")
    parser.add_argument("--only", choices=("place",), help="list places alone")
    add_steering_options(parser)


def run(args: argparse.Namespace) -> None:
    options = {name: getattr(args, name) for name in ("limit", "rank", "only", "exclude", "allow")}
    options |= evidence_options(args)
    with open_api(args) as api:
        found = api.predict(**options)
        note_evidence(api, found)
    if args.only and not found and args.limit != 0:
        note("The graph has no label that is a place, or none that was not ruled out.")
    if args.json:
        emit(found)
        return
    rows = [(each.label, each.p, each.base_rate, listed(each.because)) for each in found]
    table(["label", "p", "base rate", "mostly because of"], rows)
    if found.beliefs:
        say()
        table(["doubtful label", "believed"], found.beliefs.items())
