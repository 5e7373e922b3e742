"""Measure every figure in docs/results.md, and rewrite its tables and its plot.

python scripts/results.py ADE20K TATE FOLDER
"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from reverie_server import cli

DOCS = Path(__file__).parents[1] / "docs"
CORPORA = "ADE20K", "Tate"
RUNS = {
    "solvers": "--solver top-n --solver random --solver coherencer --solver coherencer:threshold=0.3 "
    "--solver coherencer:threshold=1 --solver thagard --solver thagard:stabilised=true --solver evidence "
    "--held-out both",
    "net": "--solver coherence-net --solver evidence --held-out none",
    "net-held-out": "--solver top-n --solver coherence-net --sample 200 --held-out both",
    "paper1": "--preset paper1 --sample 500",
    "paper2": "--preset paper2 --sample 300",
}
SOLVERS = [
    *("random", "top-n", "coherencer", "coherencer:threshold=0.3", "coherencer:threshold=1"),
    *("thagard", "thagard:stabilised=true", "coherence-net", "evidence"),
]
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

    def against_top_n(self, solver: str, score: str) -> str:
        pairs = self._run_of(solver, score)["comparisons"]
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


def evidence_row(measured: Measured) -> list[str]:
    ours = measured.total("evidence")
    best = max(map(measured.total, SOLVERS[:-1]), key=lambda total: total["coherent"]["share"])
    failures = (1 - ours["coherent"]["share"]) / (1 - best["coherent"]["share"])
    return [
        measured.corpus,
        f"{percent(best['coherent'])}, `{best['setting']['name']}`",
        f"**{percent(ours['coherent'])}**",
        f"{failures:.0%}",
        f"**{percent(ours['by_cue_images']['10+'])}**",
        *(measured.against_top_n("evidence", f"held-out-{kind}") for kind in ("random", "blocks")),
    ]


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
    evidence = ["corpus", "best of the papers' solvers", "all labels", "failures, against that best"]
    evidence += ["labels on 10+ images", "held out at random, against top-n", "by blocks, against top-n"]
    paper1 = ["corpus", "cues", "Coherencer", "Thagard", "discordant cues", "McNemar's χ²"]
    paper2 = ["corpus", "cues", "Coherencer", "Coherence Net", "difference", "Pearson's χ²"]
    published = "Peekaboom, as published", "8,372"
    return {
        "evidence": table(evidence, [*map(evidence_row, corpora)]),
        "coherent": "\n\n".join(map(coherent_table, corpora)),
        "held-out": "\n\n".join(map(held_out_table, corpora)),
        "paper1": table(
            paper1, [*map(paper1_row, corpora), [*published, "62.6", "61.0", "1,166 against 1,035", "7.80"]]
        ),
        "paper2": table(paper2, [*map(paper2_row, corpora), [*published, "79.3", "90.0", "+10.7", "363.63"]]),
    }


def plot(corpora: list[Measured], path: Path) -> None:
    figure = Figure((8.4, 6.4), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=(1.35, 1)).flat
    panels = zip(top.subplots(1, 2, sharey=True), bottom.subplots(1, 2), corpora, strict=True)
    for dots, curves, measured in panels:
        totals = [measured.total(solver) for solver in SOLVERS]
        held_out = [measured.total(solver, "held-out-random")["coherent"] for solver in SOLVERS]
        for label, shares, marker, colour in (
            ("coherent, all labels", [total["coherent"] for total in totals], "o", "#222222"),
            ("coherent, labels on 10+ images", [t["by_cue_images"]["10+"] for t in totals], "x", "#009e73"),
            ("held out at random", held_out, "D", "#cc79a7"),
        ):
            dots.plot([100 * share["share"] for share in shares], SOLVERS, marker, color=colour, label=label)
        dots.set(title=measured.corpus, xlim=(-3, 103), xlabel="percent")
        for solver, style, colour in ("coherencer", "o-", "#0072b2"), ("coherence-net", "s-", "#d55e00"):
            curve = [t for t in measured.score("paper2")["totals"] if t["setting"]["solver"] == solver]
            thresholds = [total["setting"]["swept"] for total in curve]
            curves.plot(
                thresholds, [100 * t["coherent"]["share"] for t in curve], style, c=colour, label=solver
            )
            ends = ([100 * total["coherent"]["interval"][end] for total in curve] for end in (0, 1))
            curves.fill_between(thresholds, *ends, color=colour, alpha=0.15, linewidth=0)
        curves.set(title=f"Paper 2's sweep on {measured.corpus}, sampled", xlabel="threshold")
        curves.set(ylabel="percent coherent")
        for axes in dots, curves:
            axes.grid(color="#e3e3e3")
            axes.spines[["top", "right"]].set_visible(False)
    for part in top, bottom:
        part.legend(
            *part.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
        )
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for corpus in CORPORA:
        parser.add_argument(corpus, help="the corpus, as `reverie load` takes it")
    parser.add_argument("folder", type=Path, help="for the reports")
    parser.add_argument("--resume", action="store_true", help="keep the runs that the folder already holds")
    args = parser.parse_args()
    for run, flags in RUNS.items():
        for corpus in CORPORA:
            output = args.folder / corpus / run
            command = ["evaluate", "--corpus", getattr(args, corpus), *flags.split(), "--output", str(output)]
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
