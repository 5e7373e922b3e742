"""An evaluation's results, as the terminal shows them."""

from collections.abc import Sequence

from reverie.text import counted
from reverie_server.cli.output import say, table
from reverie_server.evaluation import results as words
from reverie_server.evaluation.results import Results, bounds, percent
from reverie_server.evaluation.summary import Comparison, ScoreSummary


def show(results: Results) -> None:
    load = results.graph
    say(f"{load.graph}: {counted(load.images, 'image')}, {counted(load.labels, 'label')}")
    for score in results.scores:
        say(f"\n{words.heading(score)}")
        (_show_held_out if score.held_out else _show_papers_score)(score)
    if results.notes:
        say("\n" + "\n".join(results.notes))


def _show_papers_score(score: ScoreSummary) -> None:
    groups = score.totals[0].by_cue_images or {}
    header = [f"on {name} (n={group.cues if group else 0:,})" for name, group in groups.items()]
    rows = [["solver", "coherent %", "95% interval", *header, "ms a scene"]]
    for total in score.totals:
        rest = *map(percent, (total.by_cue_images or {}).values()), words.milliseconds(total.seconds["mean"])
        rows.append([total.setting.name, percent(total.coherent), bounds(total.coherent), *rest])
    _figures(rows)
    _differences(score.comparisons)


def _show_held_out(score: ScoreSummary) -> None:
    rows = [["solver", "confirmed %", "95% interval", "novel %"]]
    rows += [
        [t.setting.name, percent(t.coherent), bounds(t.coherent), percent(t.novel)] for t in score.totals
    ]
    _figures(rows)
    _differences(score.comparisons)

    say()
    rows = [["solver", "telling %", "recognised %", "own scene %"]]
    for total in score.totals:
        shares = total.telling, total.recognised, total.own
        rows.append([total.setting.name, *(f"{percent(s)} ({bounds(s)})" for s in shares if s)])
    _figures(rows)
    _differences(score.telling_comparisons)

    if score.varied_cues:
        say(f"\n{words.variety_heading(score)}")
        rows = [["solver", "from", "confirmed scenes", "labels in them", "novel scenes"]]
        for total in score.totals:
            for way, variety in (total.variety or {}).items():
                figures = (f"{mean.mean:.1f} ({bounds(mean)})" for mean in vars(variety).values())
                rows.append([total.setting.name, way, *figures])
        _figures(rows, names=2)


def _figures(rows: list[list[str]], names: int = 1) -> None:
    """Print a header and its rows, with all but the first columns to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    header, *body = ([*row[:names], *map(str.rjust, row[names:], widths[names:])] for row in rows)
    table(header, body)


def _differences(comparisons: Sequence[Comparison]) -> None:
    for pair in comparisons:
        test = pair.mcnemar
        tested = f", McNemar's χ² = {test.chi2:.2f}, {words.p_value(test.p, test.exact)}" if test else ""
        say(f"  {pair.second} minus {pair.first}: {words.gap(pair)}{tested}; {words.verdict(pair)}")
