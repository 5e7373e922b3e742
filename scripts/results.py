"""Measure every figure in docs/results.md, and rewrite its tables and its plot.

python scripts/results.py ADE20K TATE FOLDER
"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reverie_server import cli

DOCS = Path(__file__).parents[1] / "docs"
CORPORA = "ADE20K", "Tate"
RUNS = {
    "solvers": "--solver top-n --solver random --solver coherencer --solver coherencer:threshold=0.3 "
    "--solver coherencer:threshold=1 --solver thagard --solver thagard:stabilised=true --solver evidence "
    "--held-out both --variety 0",
    "variety": "--solver random --solver top-n --solver coherencer --solver evidence --variety all",
    "net": "--solver coherence-net --held-out none",
    "net-held-out": "--solver top-n --solver coherence-net --sample 200 --held-out both --variety 0",
    "paper1": "--preset paper1 --sample 500",
    "paper2": "--preset paper2 --sample 300",
}
SOLVERS = [
    *("random", "top-n", "coherencer", "coherencer:threshold=0.3", "coherencer:threshold=1"),
    *("thagard", "thagard:stabilised=true", "coherence-net", "evidence"),
]
HELD_OUT = "held-out-random"
Json = Any


class Measured:
    """One corpus's runs."""

    def __init__(self, folder: Path, corpus: str) -> None:
        self.corpus = corpus
        self._runs = {run: json.loads((folder / corpus / run / "summary.json").read_bytes()) for run in RUNS}

    def score(self, run: str, name: str = "coherent") -> Json:
        return next(score for score in self._runs[run]["scores"] if score["name"] == name)

    def _run_of(self, solver: str, score: str) -> Json:
        own = "net" if score == "coherent" else "net-held-out"
        return self.score(own if solver == "coherence-net" else "solvers", score)

    def total(self, solver: str, score: str = "coherent") -> Json:
        return next(t for t in self._run_of(solver, score)["totals"] if t["setting"]["name"] == solver)

    def against_top_n(self, solver: str, score: str, comparisons: str = "comparisons") -> str:
        pairs = self._run_of(solver, score)[comparisons]
        return next((gap(pair) for pair in pairs if (pair["first"], pair["second"]) == ("top-n", solver)), "")


def percent(share: Json | float | None) -> str:
    return "–" if share is None else f"{100 * (share['share'] if isinstance(share, dict) else share):.1f}"


def with_interval(share: Json) -> str:
    return f"{percent(share)} ({' to '.join(map(percent, share['interval']))})"


def gap(pair: Json) -> str:
    low, high = (100 * end for end in pair["interval"])
    text = f"{100 * pair['difference']:+.1f} ({low:+.1f} to {high:+.1f})".replace("-", "−")
    return f"{text}†" if pair["verdict"] == "no detectable difference" else text


def chi2(test: Json) -> str:
    return f"{test['chi2']:.1f}, " + ("p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}")


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def evidence_table(corpora: list[Measured]) -> str:
    def figures(measured: Measured, solver: str) -> list[str]:
        papers, held_out = measured.total(solver), measured.total(solver, HELD_OUT)
        times = held_out["telling"]["share"] / measured.total("top-n", HELD_OUT)["telling"]["share"]
        shares = (
            *(held_out["own"], held_out["coherent"], measured.total(solver, "held-out-blocks")["coherent"]),
            *(papers["coherent"], papers["by_cue_images"]["10+"]),
        )
        return [percent(held_out["telling"]), f"{times:.2f}", *map(percent, shares)]

    names = ["telling", "telling, as a multiple of top-n's", "cues with a scene of their own"]
    names += "confirmed, held out at random", "confirmed, held out by blocks"
    names += "the papers' score", "the same, for labels on 10+ images"
    columns = [(measured, solver) for measured in corpora for solver in ("top-n", "evidence")]
    rows = zip(names, *(figures(*column) for column in columns), strict=True)
    return table(
        ["", *(f"{measured.corpus}: `{solver}`" for measured, solver in columns)], [*map(list, rows)]
    )


def coherent_table(measured: Measured) -> str:
    groups = measured.total("top-n")["by_cue_images"]
    header = [measured.corpus, f"all {measured.score('solvers')['cues']:,} labels"]
    header += [f"on {name} ({group['cues']:,})" for name, group in groups.items()]
    rows = [
        [f"`{solver}`", with_interval(total["coherent"]), *map(percent, total["by_cue_images"].values())]
        for solver in SOLVERS
        for total in [measured.total(solver)]
    ]
    return table(header, rows)


def held_out_table(measured: Measured) -> str:
    header, rows = (
        [measured.corpus],
        [[f"`{solver}`" + "‡" * (solver == "coherence-net")] for solver in SOLVERS],
    )
    for kind in "random", "blocks":
        score = f"held-out-{kind}"
        cues = measured.total("top-n", score)["coherent"]["cues"]
        header += [f"{kind} (about {cues:,} cues)", "against top-n", "novel"]
        for solver, row in zip(SOLVERS, rows, strict=True):
            total = measured.total(solver, score)
            row += [
                percent(total["coherent"]),
                measured.against_top_n(solver, score),
                percent(total["novel"]),
            ]
    return table(header, rows)


def telling_table(measured: Measured) -> str:
    rows = []
    for solver in SOLVERS:
        total, sampled = measured.total(solver, HELD_OUT), solver == "coherence-net"
        lead = measured.against_top_n(solver, HELD_OUT, "telling_comparisons")
        own = "–" if sampled else percent(total["own"])  # a sample would flatter it
        shares = with_interval(total["telling"]), lead, percent(total["recognised"]), own
        rows.append([f"`{solver}`" + "‡" * sampled, *shares])
    return table([measured.corpus, "telling", "against top-n", "recognised", "own scene"], rows)


def variety_table(measured: Measured) -> str:
    score = measured.score("variety", HELD_OUT)
    header = [f"{measured.corpus}, {score['varied_cues']:,} cues"]
    header += ["20 seeds: scenes", "labels", "novel", "20 alternatives: scenes", "labels", "novel"]
    rows = [
        [f"`{total['setting']['name']}`"]
        + [f"{count['mean']:.1f}" for way in total["variety"].values() for count in way.values()]
        for total in score["totals"]
    ]
    return table(header, rows)


def paper1_row(measured: Measured) -> list[str]:
    score = measured.score("paper1")
    (coherencer, thagard), test = score["totals"], score["comparisons"][0]["mcnemar"]
    scores = (with_interval(total["coherent"]) for total in (coherencer, thagard))
    discordant = f"{test['table'][0][1]:.1f} against {test['table'][1][0]:.1f}"
    return [measured.corpus, f"{score['cues']:,}, sampled", *scores, discordant, chi2(test)]


def paper2_row(measured: Measured) -> list[str]:
    score = measured.score("paper2")
    best = [total for total in score["totals"] if total["setting"]["name"] in score["compared"][0]]
    scores = (f"{percent(total['coherent'])} at {total['setting']['swept']:g}" for total in best)
    (pair,) = score["comparisons"]
    return [measured.corpus, f"{score['cues']:,}, sampled", *scores, gap(pair), chi2(pair["pearson"])]


def tables(corpora: list[Measured]) -> dict[str, str]:
    paper1 = ["corpus", "cues", "Coherencer", "Thagard", "discordant cues", "McNemar's χ²"]
    paper2 = ["corpus", "cues", "Coherencer", "Coherence Net", "difference", "Pearson's χ²"]
    published = "Peekaboom, as published", "8,372"
    return {
        "evidence": evidence_table(corpora),
        "telling": "\n\n".join(map(telling_table, corpora)),
        "variety": "\n\n".join(map(variety_table, corpora)),
        "coherent": "\n\n".join(map(coherent_table, corpora)),
        "held-out": "\n\n".join(map(held_out_table, corpora)),
        "paper1": table(
            paper1, [*map(paper1_row, corpora), [*published, "62.6", "61.0", "1,166 against 1,035", "7.80"]]
        ),
        "paper2": table(paper2, [*map(paper2_row, corpora), [*published, "79.3", "90.0", "+10.7", "363.63"]]),
    }


def plot(corpora: list[Measured], path: Path) -> None:
    figure = Figure((8.4, 10), layout="constrained")
    rows = figure.subfigures(3, 1, height_ratios=(1.45, 1.35, 1))
    for row, draw in zip(rows, (plot_telling, plot_scores, plot_sweep), strict=True):
        for axes, measured in zip(row.subplots(1, 2, sharey=draw is not plot_sweep), corpora, strict=True):
            draw(axes, measured)
            axes.grid(color="#e3e3e3")
            axes.spines[["top", "right"]].set_visible(False)
        handles, names = row.axes[0].get_legend_handles_labels()
        row.legend(handles, names, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def plot_telling(axes: Axes, measured: Measured) -> None:
    for number, (solver, marker) in enumerate(zip(SOLVERS, "xos^v+PD*", strict=True)):
        total = measured.total(solver, HELD_OUT)
        point = 100 * total["recognised"]["share"], 100 * total["coherent"]["share"]
        size = 15 if solver == "evidence" else 6 + 3 * (number % 3)  # so that none hides another
        axes.plot(*point, marker, fillstyle="none", markersize=size, markeredgewidth=1.4, label=solver)
    axes.set(title=f"Held out at random, on {measured.corpus}", xlabel="Recognised %", ylabel="Confirmed %")
    axes.set(xlim=(0, None), ylim=(-3, 100))


def plot_scores(axes: Axes, measured: Measured) -> None:
    totals, held_out = ([measured.total(s, score) for s in SOLVERS] for score in ("coherent", HELD_OUT))
    for label, shares, marker, colour in (
        ("coherent, all labels", [total["coherent"] for total in totals], "o", "#222222"),
        ("coherent, labels on 10+ images", [t["by_cue_images"]["10+"] for t in totals], "x", "#009e73"),
        ("telling", [total["telling"] for total in held_out], "D", "#cc79a7"),
    ):
        percents = [100 * share["share"] for share in shares]
        axes.plot(percents, SOLVERS, marker, color=colour, fillstyle="none", label=label)
    axes.set(title=measured.corpus, xlim=(-3, 103), xlabel="%")


def plot_sweep(axes: Axes, measured: Measured) -> None:
    for solver, style, colour in ("coherencer", "o-", "#0072b2"), ("coherence-net", "s-", "#d55e00"):
        curve = [t for t in measured.score("paper2")["totals"] if t["setting"]["solver"] == solver]
        thresholds = [total["setting"]["swept"] for total in curve]
        axes.plot(thresholds, [100 * t["coherent"]["share"] for t in curve], style, c=colour, label=solver)
        ends = ([100 * total["coherent"]["interval"][end] for total in curve] for end in (0, 1))
        axes.fill_between(thresholds, *ends, color=colour, alpha=0.15, linewidth=0)
    axes.set(title=f"Paper 2's sweep on {measured.corpus}, sampled", xlabel="threshold", ylabel="Coherent %")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for corpus in CORPORA:
        parser.add_argument(corpus, help="the corpus, as `reverie load` takes it")
    parser.add_argument("folder", type=Path, help="for the reports")
    parser.add_argument("--resume", action="store_true", help="keep the runs that the folder already holds")
    parser.add_argument("--workers", help="as for `reverie evaluate`")
    args = parser.parse_args()
    for run, flags in RUNS.items():
        for corpus in CORPORA:
            output = args.folder / corpus / run
            command = ["evaluate", "--corpus", getattr(args, corpus), *flags.split(), "--output", str(output)]
            command += ["--workers", args.workers] if args.workers else []
            if not (args.resume and (output / "summary.json").exists()) and (status := cli.main(command)):
                sys.exit(status)
    corpora = [Measured(args.folder, corpus) for corpus in CORPORA]
    page = (DOCS / "results.md").read_text("utf-8")
    for name, text in tables(corpora).items():
        page = re.sub(f"(?s)(?<=<!-- {name} -->).*?(?=<!-- end -->)", f"\n\n{text}\n\n", page, count=1)
    (DOCS / "results.md").write_text(page, "utf-8")
    plot(corpora, DOCS / "results.png")


if __name__ == "__main__":
    main()
