"""What every benchmark shares. Each module offers `measure(bench)`, which yields figures."""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reverie_graph.corpus import read_corpus


@dataclass(frozen=True)
class Figure:
    """Our time beside its baseline's, from the same run, in seconds unless `unit` says otherwise."""

    path: str
    ours: float
    baseline: float | None = None
    times_faster: float | None = None  # the target, as the least baseline / ours
    within: float | None = None  # or as the greatest ours / baseline
    unit: str = "s"


@dataclass
class Bench:
    """One corpus to measure on."""

    name: str  # also its graph's name in Neo4j
    path: Path
    scratch: Path
    neo4j: object = None  # Neo4jSettings of a private server that holds the graph, for modules that set NEO4J

    @cached_property
    def graph(self):
        return read_corpus([self.path]).graph


def seconds(function, *args, **keywords):
    started = time.perf_counter()
    function(*args, **keywords)
    return time.perf_counter() - started
