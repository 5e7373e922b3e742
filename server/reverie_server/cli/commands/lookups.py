"""The commands that look up what a graph holds."""

import argparse
import shlex

from reverie import Description
from reverie_server.cli.connect import add_graph_flags, open_api
from reverie_server.cli.flags import Flags
from reverie_server.cli.output import emit, listed, note, say, table

_SHOWN = 20


def labels(flags: Flags) -> None:
    flags.add("query", nargs="?", default="", help="a part of a label; without it, the commonest")
    flags.add("--limit", type=int, help="the most to list (default 20)")
    flags.switch("--loose", "also those that `resolve` would match")
    add_graph_flags(flags)
    with open_api(args := flags.parse()) as api:
        found = api.labels(args.query, graph=args.graph, limit=args.limit, loose=args.loose)
    emit(*found)
    if found:
        table(["label", "images"], [(label.name, label.images) for label in found])
    else:
        say("No label matches.")


def neighbours(flags: Flags) -> None:
    flags.add("cues", nargs="+", metavar="CUE")
    flags.add("--limit", type=int, help=f"the most to list (default {_SHOWN}; with --json, all)")
    add_graph_flags(flags)
    with open_api(args := flags.parse()) as api:
        limit = _SHOWN if args.limit is None and not args.json else args.limit
        found = api.neighbours(args.cues, graph=args.graph, limit=limit)
    emit(*found)
    rows = [(n.label, n.p, n.reverse_p, n.images) for n in found]
    table(["label", "P(label | cue)", "P(cue | label)", "images"], rows)
    if found.total > len(rows):
        say(f"{len(rows):,} of {found.total:,}. See more with --limit.")


def score(flags: Flags) -> None:
    flags.add("labels", nargs="+", metavar="LABEL")
    meaning = "look up the images that hold them all (default: if the graph has images)"
    flags.add("--images", action=argparse.BooleanOptionalAction, help=meaning)
    add_graph_flags(flags)
    with open_api(args := flags.parse()) as api:
        found = api.score(args.labels, graph=args.graph, images=args.images)
    emit(found)
    rows = [
        [label, *(None if at == row else p for at, p in enumerate(found.probabilities[row]))]
        for row, label in enumerate(found.labels)
    ]
    table(["P(column | row)", *found.labels], rows)
    say(f"\nCoherence: {found.coherence:.3f}\nWeakest: {listed([found.weakest])}")
    say(f"Never together: {'; '.join(map(listed, found.missing_pairs)) or 'no pair'}")
    if found.images is not None:
        ids = listed(found.image_ids) + ", …" * (found.images > len(found.image_ids))
        say(f"Images that hold all: {found.images:,}" + f" ({ids})" * bool(found.images))
    elif args.images is None:
        say("Images that hold all: unknown, because this graph was loaded without its images")
    say(f"Provable from pair counts: {found.proven_images:,}")


def resolve(flags: Flags) -> None:
    flags.add("text", nargs="+", metavar="TEXT", help="words of your own")
    flags.add("--limit", type=int, help="the most matches for a phrase (default 5)")
    add_graph_flags(flags)
    with open_api(args := flags.parse()) as api:
        phrases = api.resolve(" ".join(args.text), graph=args.graph, limit=args.limit)
    rows: list[tuple[object, ...]] = []
    for phrase in phrases:
        emit(phrase.to_dict() | {"description": phrases.description, "ignored": phrases.ignored})
        said = "not " * phrase.negated + phrase.text
        found = [(said * (not at), own.label, own.images, own.how) for at, own in enumerate(phrase.matches)]
        rows += found or [(said, "(no match)", None, None)]
    table(["phrase", "label", "images", "matched by"], rows)
    if phrases.description.labels:
        say(f"\nAs arguments of imagine:\n  {shlex.join(_arguments(phrases.description))}")
    if phrases.ignored:
        say(f"\nNot used: {listed(phrases.ignored)}")
    if phrases.note and not args.json and not all(phrase.matches for phrase in phrases):
        note(phrases.note)


def _arguments(description: Description) -> list[str]:
    flags = [("--count", f"{label}={count}") for label, count in description.counts.items()]
    for subject, relation, other in description.relations:
        others = [other] if isinstance(other, str) else other
        flags.append(("--relation", ",".join(listed([part]) for part in (subject, relation, *others))))
    flags += [("--colour", f"{name}={colour}") for name, colour in description.colours.items()]
    flags += [("--kind", f"{name}={kind}") for name, kind in description.kinds.items()]
    flags += [("--exclude", label) for label in description.absent]
    return [*description.labels, *(word for flag in flags for word in flag)]
