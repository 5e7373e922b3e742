"""Measure the figures in docs/methods/results.md, and rewrite its tables.

python scripts/results.py ADE20K TATE FOLDER [--only TABLE]
"""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reverie_server import cli

PAGE = Path(__file__).parents[1] / "docs" / "methods" / "results.md"
CORPORA = "ADE20K", "Tate"
Scores = dict[str, Any]  # one run's, by name
Rows = Iterator[list[str]]


def percent(share: Any) -> str:
    return f"{100 * (share['share'] if isinstance(share, dict) else share):.1f}"


def totals(scores: Scores, *names: str) -> Iterator[tuple[Any, ...]]:
    """Yield each setting's total in each of these scores."""
    return zip(*(scores[name]["totals"] for name in names), strict=True)


def evidence_rows(scores: Scores) -> Rows:
    for papers, random, blocks in totals(scores, "coherent", "held-out-random", "held-out-blocks"):
        shares = papers["coherent"], random["coherent"], blocks["coherent"], random["telling"], random["own"]
        variety = (f"{way['confirmed']['mean']:.1f}" for way in random["variety"].values())
        yield [papers["setting"]["name"], *map(percent, shares), ", ".join(variety)]


def solver_rows(scores: Scores) -> Rows:
    for papers, random in totals(scores, "coherent", "held-out-random"):
        shares = papers["coherent"], papers["by_cue_images"]["10+"], random["coherent"], random["novel"]
        yield [papers["setting"]["name"], *map(percent, (*shares, random["telling"]))]


def paper_rows(scores: Scores) -> Rows:
    score = scores["coherent"]
    best = [total for total in score["totals"] if total["setting"]["name"] in score["compared"][0]]
    (pair,), is_swept = score["comparisons"], best[0]["setting"]["swept"] is not None
    cells = (percent(t["coherent"]) + (f" at {t['setting']['swept']:g}" if is_swept else "") for t in best)
    yield [*cells, f"{pair['pearson' if is_swept else 'mcnemar']['chi2']:.1f}"]


TABLES = {
    "evidence": ("--solver top-n --solver evidence --held-out both --variety 20", evidence_rows),
    "solvers": (
        "--solver random --solver top-n --solver coherencer --solver coherencer:threshold=1 --solver thagard "
        "--solver thagard:stabilised=true --variety 0",
        solver_rows,
    ),
    "paper1": ("--preset paper1 --sample 500", paper_rows),
    "paper2": ("--preset paper2 --sample 300", paper_rows),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for corpus in CORPORA:
        parser.add_argument(corpus, help="the corpus, as `reverie load` takes it")
    parser.add_argument("folder", type=Path, help="for the reports; those that it already holds are kept")
    parser.add_argument("--only", action="append", choices=TABLES, help="a table to measure; may repeat")
    args = parser.parse_args()
    for name in args.only or TABLES:
        (flags, rows_of), text = TABLES[name], ""
        for corpus in CORPORA:
            output = args.folder / corpus / name
            command = ["evaluate", "--corpus", getattr(args, corpus), *flags.split(), "--output", str(output)]
            if not (output / "summary.json").exists() and (status := cli.main(command)):
                sys.exit(status)
            scores = {
                score["name"]: score for score in json.loads((output / "summary.json").read_bytes())["scores"]
            }
            text += "".join(f"| {corpus} | {' | '.join(row)} |\n" for row in rows_of(scores))
        # A table follows a comment that names it. Its header and its rows for other corpora stay.
        table = rf"(<!-- {name} -->\n\n.*\n.*\n)(\| ({'|'.join(CORPORA)}) .*\n)*"
        PAGE.write_text(re.sub(table, rf"\g<1>{text}", PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
