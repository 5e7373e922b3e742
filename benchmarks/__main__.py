"""Every speed figure, each beside its baseline from the same run.

    python -m benchmarks ade20k.tsv tate.tsv

A corpus named tate.tsv is also what the generated corpus, ten times its size, is compared with.
"""

import argparse
import os
import platform
import tempfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench
from rigs.generated import write_corpus
from rigs.private_neo4j import private_neo4j
from rigs.servers import publish

MODULES = (
    "solvers",
    "traces",
    "calls",
    "crowds",
    "store",
    "interfaces",
    "pkb",
    "words",
    "layout_speed",
    "millions",
    "learning",
)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="*", type=Path)
    parser.add_argument("--only", action="append", choices=MODULES, help="may repeat")
    parser.add_argument("--no-generated", action="store_true", help="skip the large generated corpus")
    args = parser.parse_args()
    # The order is fixed, because the last module changes the graph.
    modules = [import_module(f"benchmarks.{name}") for name in MODULES if name in (args.only or MODULES)]
    per_corpus = [module for module in modules if getattr(module, "PER_CORPUS", True)]
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        benches = [Bench(path.name.partition(".")[0], path, scratch) for path in args.corpora]
        if per_corpus and not args.no_generated:
            write_corpus(scratch / "generated.tsv", scale=10, seed=0)
            benches.append(Bench("generated", scratch / "generated.tsv", scratch))
        for bench in benches if per_corpus else ():
            with ExitStack() as stack:
                if any(getattr(module, "NEO4J", False) for module in per_corpus):
                    bench.neo4j = stack.enter_context(private_neo4j(scratch / bench.name)).settings
                    publish(bench.neo4j, bench.name, bench.graph)
                report(bench, per_corpus)
        if others := [module for module in modules if module not in per_corpus]:
            report(Bench("no corpus", None, scratch), others)


def report(bench, modules):
    print(
        f"\n## {bench.name}\n\n| path | ours | baseline | ratio | target |\n| --- | --- | --- | --- | --- |"
    )
    for module in modules:
        for figure in module.measure(bench):
            cells = figure.path, amount(figure.ours, figure.unit), amount(figure.baseline, figure.unit)
            print("| " + " | ".join((*cells, *verdict(figure))) + " |", flush=True)


def amount(value, unit):
    if value is None:
        return ""
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def verdict(figure):
    if figure.baseline is None:
        return "", ""
    ratio = figure.ours / figure.baseline
    if figure.times_faster:
        met = 1 / ratio >= figure.times_faster
        return f"{1 / ratio:.2f} times as fast", f"{figure.times_faster}: {'met' if met else 'MISSED'}"
    if figure.within:
        return (
            f"{ratio:.2f} times",
            f"within {figure.within}: {'met' if ratio <= figure.within else 'MISSED'}",
        )
    return f"{ratio:.2f} times" if ratio >= 0.5 else f"{1 / ratio:.1f} times as fast", ""


if __name__ == "__main__":
    main()
