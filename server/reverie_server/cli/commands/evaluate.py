"""`reverie evaluate`: from its flags to an experiment."""

import argparse
import os
import re
import sys
import time
from decimal import Decimal, DecimalException
from pathlib import Path
from typing import Any

from reverie import InvalidArgument
from reverie_graph.corpus import read_corpus
from reverie_graph.graph import LabelGraph
from reverie_graph.source import Load
from reverie_server.cli.corpus_options import add_read_options, read_options, refuse_read_options
from reverie_server.cli.flags import Args, Flags, chosen, parameter_setting
from reverie_server.cli.output import emit, note
from reverie_server.engine import graph_name
from reverie_server.evaluation import experiment as experiments
from reverie_server.evaluation import runner
from reverie_server.evaluation.experiment import Choice, Experiment, Sweep
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.home import neo4j_settings
from reverie_server.service.limits import within

_QUICK: dict[str, Any] = {"sample": 200, "runs": 1, "splits": 1, "variety": 20}
_MAX_WORKERS = 1024
_SOLVERS = "may repeat, and joins a preset's (default: top-n, coherencer and evidence)"


def evaluate(flags: Flags) -> None:
    flags.epilog = "Try: reverie evaluate --corpus demo --preset paper2 --quick"
    flags.add("--graph", help="a loaded graph; needed when there are several (REVERIE_GRAPH)")
    flags.repeat("--corpus", "PATH|demo", "read files instead")
    flags.conflict_handler = "resolve"  # here --min-labels belongs to the experiment, not to the reading
    add_read_options(flags)

    add = flags.add_argument_group("the experiment").add_argument
    add("--preset", choices=experiments.PRESETS, help="a paper's protocol, which other flags can change")
    for flag, form, read, meaning in (
        ("--solver", "NAME[:PARAMETER=VALUE,…]", _choice, _SOLVERS),
        ("--param", "NAME=VALUE", parameter_setting, "for each solver that has it; may repeat"),
        ("--sweep", "NAME=VALUES", _sweep, "such as threshold=0:0.5:0.05 (from, to, step) or size=3,5,8"),
    ):
        add(flag, action="append", type=read, metavar=form, help=meaning)
    add("--size", type=int, metavar="N", help="labels in a scene, the cue included (default: 5)")
    add("--min-labels", type=int, metavar="N", help="leave out images with fewer (default: the papers' 5)")
    add("--runs", type=int, metavar="N", help="scenes for each cue (default: 1)")
    add("--sample", type=int, metavar="N", help="use N random cues (default: every label)")
    add("--quick", action="store_true", help="--sample 200 --runs 1 --splits 1 --variety 20")
    add("--seed", type=int, metavar="N", help="fixes the runs, the sample and the splits (default: 0)")
    add("--below-threshold", choices=("keep", "fail"), help="how such a scene counts (default: keep)")
    add(
        "--held-out",
        choices=(*experiments.SPLIT_KINDS, "both", "none"),
        help="how to split the images (default: random; none with a preset)",
    )
    add("--splits", type=int, metavar="N", help="held-out splits to average (default: 5)")
    add("--variety", type=_cues, metavar="N|all", help="cues a split to measure variety on (default: 100)")

    add = flags.add_argument_group("running it").add_argument
    add("--output", type=Path, metavar="FOLDER", help="for the results (default: evaluation-DATE-TIME)")
    add("--overwrite", action="store_true", help="replace the results in that folder")
    add("--workers", type=int, metavar="N", help="processes on this machine (default: one a core)")
    add("--dask", metavar="ADDRESS", help="use a Dask scheduler's workers instead")
    args = flags.parse()
    experiment = _experiment(args)
    if args.workers is not None:
        within("--workers", args.workers, 1, _MAX_WORKERS)
        if args.dask:
            raise InvalidArgument("Give --workers or --dask, not both.")
    graph, load = _graph(args)
    folder = args.output or Path(time.strftime("evaluation-%Y%m%d-%H%M%S"))
    options = chosen(args, "overwrite", "workers", "dask")
    results = runner.evaluate(graph, load, experiment, folder, **options, progress=sys.stderr)
    from reverie_server.cli.evaluation_output import show  # with the statistics, slow to import

    emit({**vars(results), "output": str(folder)})
    show(results)
    note(f"The report is {folder / 'report.html'}, beside summary.json, cues.csv and scenes.csv.")


def _choice(text: str) -> Choice:
    name, _, given = text.partition(":")
    # Only a comma before NAME= starts a parameter, so that a text value can hold commas.
    settings = re.split(r",(?=[^,]*=)", given) if given.strip() else []
    return Choice(name.strip(), dict(map(parameter_setting, settings)))


def _cues(text: str) -> int:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError("give a number of cues, 0 for none, or all")
    return experiments.ALL_CUES if text == "all" else int(text)


def _sweep(text: str) -> Sweep:
    name, _, values = (part.strip() for part in text.partition("="))
    if not (name and values.strip(", ")):
        raise argparse.ArgumentTypeError("write it as threshold=0:0.5:0.05 or size=3,5,8")
    if ":" not in values:
        listed = [value for value in values.split(",") if value.strip()]
        return Sweep(name, tuple(parameter_setting(f"{name}={value}")[1] for value in listed))
    try:  # in decimals, 0.05 three times is 0.15
        start, stop, step = map(Decimal, (values + ":1" * (values.count(":") == 1)).split(":"))
        steps = int((stop - start) // step)
    except (DecimalException, ValueError, OverflowError):
        raise argparse.ArgumentTypeError("write a range as FROM:TO:STEP, such as 0:0.5:0.05") from None
    if not (step > 0 and 1 <= steps < experiments.MAX_SETTINGS):
        message = f"FROM:TO:STEP must rise through 2 to {experiments.MAX_SETTINGS} values"
        raise argparse.ArgumentTypeError(message)
    return Sweep(name, tuple(float(start + number * step) for number in range(steps + 1)))


def _experiment(args: Args) -> Experiment:
    if len(args.sweep or ()) > 1:
        raise InvalidArgument("One run has one --sweep. For a second parameter, repeat --solver NAME:P=V.")
    if args.sweep and args.sweep[0].name == "size" and args.size is not None:
        raise InvalidArgument("Give --size or a sweep of the size, not both.")
    kinds = {None: None, "none": (), "both": experiments.SPLIT_KINDS}.get(args.held_out, (args.held_out,))
    given: dict[str, Any] = {
        "solvers": args.solver and tuple(args.solver),
        "parameters": args.param and dict(args.param),
        "sweep": args.sweep and args.sweep[0],
        "below_threshold_fails": args.below_threshold and args.below_threshold == "fail",
        "held_out": kinds,
        **chosen(args, "size", "min_labels", "runs", "sample", "seed", "splits", "variety"),
    }
    fields = (_QUICK if args.quick else {}) | {k: v for k, v in given.items() if v is not None}
    experiment = experiments.from_preset(args.preset, **fields) if args.preset else Experiment(**fields)
    for flag in "splits", "variety":
        if getattr(args, flag) and not experiment.held_out:
            raise InvalidArgument(f"--{flag} needs --held-out random, blocks or both.")
    return experiment


def _graph(args: Args) -> tuple[LabelGraph, Load]:
    """Return every labelled image, from files or from Neo4j. The experiment then leaves some out."""
    reading = Args(**vars(args) | {"min_labels": 1})
    if args.corpus:
        corpus = read_corpus(args.corpus, read_options(reading))
        name = args.graph or graph_name(args.corpus[0])
        return corpus.graph, Load.of(corpus.graph, id=name, name=name, source=corpus.source)
    from reverie_graph.store.graph_store import GraphStore

    refuse_read_options(reading)
    with GraphStore(neo4j_settings()) as store:
        head = Catalogue(store, default_graph=os.environ.get("REVERIE_GRAPH")).follower(args.graph).head
        graph, load = store.read_head(head), head.load
        return graph, Load.of(graph, id=load.id, name=load.graph, source=load.source, format=load.format)
