"""The commands that say what to expect."""

from typing import Any

from reverie import InvalidArgument, NotFound, Predictions, Surprise
from reverie.calls import Api
from reverie.text import quoted
from reverie_server.cli.connect import add_graph_flags, open_api
from reverie_server.cli.flags import Args, Flags, chosen
from reverie_server.cli.output import emit, listed, note, say, table
from reverie_server.cli.remarks import note_ignored, note_unknown
from reverie_server.cli.scene_flags import add_steering_flags


def predict(flags: Flags) -> None:
    _add_evidence_flags(flags)
    flags.add("--limit", type=int, help="the most to list (default 10)")
    flags.add("--rank", choices=("likely", "telling"), help="telling: by what the evidence raised")
    flags.add("--only", choices=("place",), help="list places alone")
    add_steering_flags(flags)
    evidence = _evidence(args := flags.parse())
    with open_api(args) as api:
        found = api.predict(**evidence, **chosen(args, "limit", "rank", "only", "exclude", "allow"))
        _note_evidence(api, found)
    if args.only and not found and args.limit != 0:
        note("The graph has no label that is a place, or none that was not ruled out.")
    emit(found)
    rows = [(each.label, each.p, each.base_rate, listed(each.because)) for each in found]
    table(["label", "p", "base rate", "mostly because of"], rows)
    if found.beliefs:
        say()
        table(["doubtful label", "believed"], found.beliefs.items())


def surprise(flags: Flags) -> None:
    _add_evidence_flags(flags)
    evidence = _evidence(args := flags.parse())
    with open_api(args) as api:
        found = api.surprise(**evidence)
        _note_evidence(api, found)
    if args.json:
        emit(found)
    elif found.bits is None:
        raise NotFound("There is no answer, because the graph knows too few of these labels.", "labels")
    else:
        absences = [(f"no {label}", bits) for label, bits in found.absent.items()]
        table(["label", "bits"], [*found.labels.items(), *absences])
        say(f"\nThe scene: {found.bits:.3f} bits. Near 0 is expected, and over 1 is odd.")


def associations(flags: Flags) -> None:
    flags.add("labels", nargs="+", metavar="LABEL")
    add_graph_flags(flags)
    with open_api(args := flags.parse()) as api:
        found = api.associations(args.labels, graph=args.graph)
        note_unknown(api, found.unknown, found.graph)
    emit(found)
    rows = [[label, *row] for label, row in zip(found.labels, found.strengths, strict=True)]
    table(["from row to column", *found.labels], rows)


def _add_evidence_flags(flags: Flags) -> None:
    flags.add("labels", nargs="*", metavar="LABEL", help="what was seen")
    flags.repeat("--absent", "LABEL", "what is not there")
    flags.by_label("--confidence", "LABEL=P", "what is there with a chance from 0 to 1", "car=0.2", float)
    flags.add("--text", help="words of your own, which say what is there and what is not")
    flags.switch("--loose", "take the graph's best match for each label")
    add_graph_flags(flags)


def _evidence(args: Args) -> dict[str, Any]:
    labels = dict.fromkeys(args.labels, 1.0) | dict(args.confidence)
    if not (labels or args.absent or args.text is not None):
        raise InvalidArgument("Say what you know: give labels, --absent, --confidence or --text.")
    return {"labels": labels} | chosen(args, "absent", "text", "loose", "graph")


def _note_evidence(api: Api, found: Predictions | Surprise) -> None:
    for name, label in found.taken.items():
        if label != name:
            note(f"Took {quoted(label)} for {quoted(name)}.")
    note_unknown(api, found.unknown, found.graph)
    note_ignored(found.ignored)
