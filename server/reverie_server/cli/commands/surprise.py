import argparse

from reverie import NotFound
from reverie_server.cli.connect import open_api
from reverie_server.cli.evidence import add_evidence_options, evidence_options, note_evidence
from reverie_server.cli.output import emit, say, table


def configure(parser: argparse.ArgumentParser) -> None:
    add_evidence_options(parser)


def run(args: argparse.Namespace) -> None:
    options = evidence_options(args)
    with open_api(args) as api:
        surprise = api.surprise(**options)
        note_evidence(api, surprise)
    if args.json:
        emit(surprise)
    elif surprise.bits is None:
        raise NotFound("There is no answer, because the graph knows too few of these labels.", "labels")
    else:
        absences = [(f"no {label}", bits) for label, bits in surprise.absent.items()]
        table(["label", "bits"], [*surprise.labels.items(), *absences])
        say(f"\nThe scene: {surprise.bits:.3f} bits. Near 0 is expected, and over 1 is odd.")
