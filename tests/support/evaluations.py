"""Running `reverie evaluate` in this process, and reading what it wrote."""

import contextlib
import csv
import gzip
import io
import json
import random
from dataclasses import dataclass
from pathlib import Path

from reverie_server.cli import main


def label_sets(images=240, seed=0):
    """Return long-tailed images on overlapping topics, some of them repeats."""
    rng = random.Random(seed)
    sets = []
    for number in range(images):
        start = 6 * rng.randrange(6)
        common = {f"label {start + min(int(rng.expovariate(0.2)), 14)}" for _ in range(9)}
        rare = {f"rare {rng.randrange(60)}"} if number % 3 == 0 else set()
        sets.append(sets[-1] if number % 20 == 19 else common | rare)
    return {f"image-{number}": labels for number, labels in enumerate(sets) if len(labels) >= 5}


def write_corpus(path, images):
    lines = (json.dumps({"id": id, "labels": sorted(labels)}) + "\n" for id, labels in images.items())
    path.write_text("".join(lines), "utf-8")
    return path


def command(*arguments):
    """Return a command's status, output and errors."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()


@dataclass
class Output:
    folder: Path
    printed: str = ""

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text("utf-8"))

    @property
    def report(self):
        return (self.folder / "report.html").read_text("utf-8")

    def score(self, name="coherent"):
        return next(score for score in self.summary["scores"] if score["name"] == name)

    def rows(self, name="scenes.csv", **wanted):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]

    def halves(self, images, kind, split):
        """Return a split's first half by id, and the distinct label sets of its other half."""
        with gzip.open(self.folder / f"held-out-{kind}-{split}.jsonl.gz") as file:
            first = {image["id"]: frozenset(image["labels"]) for image in map(json.loads, file)}
        return first, set(map(frozenset, images.values())) - set(first.values())

    def untimed(self):
        """Return all of the results but the times."""
        summary = self.summary
        for total in (total for score in summary["scores"] for total in score["totals"]):
            del total["seconds"]
        names = sorted(path.name for path in self.folder.glob("*.csv"))
        tables = [[row | {"milliseconds": ""} for row in self.rows(name)] for name in names]
        return summary, tables


def imagined(row):
    return [label for column, label in row.items() if column.startswith("imagined_") and label]


def evaluate(folder, *arguments):
    alone = () if {"--workers", "--dask"} & set(arguments) else ("--workers", 1)
    status, out, err = command("evaluate", "--output", folder, *alone, *arguments)
    assert status == 0, err
    return Output(folder, out)
