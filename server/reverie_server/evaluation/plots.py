"""The report's plots, as SVG."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill
from typing import Any, TypeGuard

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from reverie.text import printable
from reverie_server.evaluation.experiment import written
from reverie_server.evaluation.summary import Comparison, Total

# Okabe and Ito's colours, with a marker each, so that no reader needs colour.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
_MARKERS = "osD^vPX<>"
_DECADES_FOR_LOG_AXIS = 1.5
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names come from other people, and a dollar sign would start a formula
    "text.usetex": False,
    "svg.hashsalt": "reverie",
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e3e3",
    "legend.frameon": False,
}


@contextmanager
def _drawing(height: float, svg: io.StringIO) -> Iterator[Axes]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # a name in a script that the font lacks
        figure = Figure((5.2, height), layout="constrained")
        yield figure.subplots()
        no_metadata = dict.fromkeys(("Date", "Creator", "Type", "Format"))
        figure.savefig(svg, format="svg", transparent=True, metadata=no_metadata)


def number(value: float) -> str:
    """Write a mean count, the same way in a plot as in its table."""
    return f"{value:,.1f}".removesuffix(".0")


def _label(text: str, width: int) -> str:
    return fill(printable(text).replace(":", ": ").replace(",", ", "), width, max_lines=4, placeholder="…")


def _with_errors(totals: Sequence[Total], measure: str) -> tuple[Any, Any]:
    shares = [getattr(total, measure) for total in totals]
    middle = 100 * np.array([share.share for share in shares])
    return middle, np.abs(100 * np.array([share.interval for share in shares]).T - middle)


def _curves(totals: Sequence[Total]) -> dict[str, list[Total]]:
    """Return each solver's totals, in the order of the sweep's values if those are numbers."""
    curves: dict[str, list[Total]] = {total.setting.series: [] for total in totals}
    for total in sorted(totals, key=lambda t: t.setting.swept if _is_number(t.setting.swept) else 0):
        curves[total.setting.series].append(total)
    return curves


def _is_number(value: object) -> TypeGuard[float]:
    return type(value) in (int, float)


def _look(series: int) -> dict[str, Any]:
    """Return how to draw a solver. Markers are hollow, so that one shows through another."""
    colour, marker = _COLOURS[series % len(_COLOURS)], _MARKERS[series % len(_MARKERS)]
    return {"color": colour, "marker": marker, "fillstyle": "none", "mew": 1.4}


def _legend(axes: Axes, handles: Sequence[Any], names: Iterable[str]) -> None:
    axes.figure.legend(handles, [_label(name, 48) for name in names], loc="outside lower left")


def discordance(comparison: Comparison) -> str:
    """Paper 1's Figure 2: the cues on which only one solver succeeds, with their spread over runs."""
    assert comparison.mcnemar
    table, svg = comparison.mcnemar.table, io.StringIO()
    with _drawing(2.6, svg) as axes:
        heights = table[0][1], table[1][0]
        bars = axes.bar([0, 1], heights, 0.55, yerr=comparison.discordant_sd, color=_COLOURS[:2], capsize=6)
        axes.bar_label(bars, fmt=number, padding=3)
        names = comparison.first, comparison.second
        axes.set_xticks([0, 1], [_label(f"only {name} succeeds", 22) for name in names])
        axes.set(ylabel="Cues, mean over runs", ylim=(0, max(1, 1.12 * axes.get_ylim()[1])))
        axes.grid(axis="y")
    return svg.getvalue()


def curves(totals: Sequence[Total], swept: str, measure: str = "coherent", name: str = "Coherent %") -> str:
    """Paper 2's Figure 3: each solver's score along the sweep, with adjusted Wald intervals."""
    by_solver, svg = _curves(totals), io.StringIO()
    values = list(dict.fromkeys(t.setting.swept for t in totals if t.setting.swept is not None))
    swept_series = [at for at, curve in enumerate(by_solver.values()) if curve[0].setting.swept is not None]
    numbers = [value for value in values if _is_number(value)]
    with _drawing(3.4 + 0.25 * len(by_solver), svg) as axes:
        if numbers:
            _scale_for(axes, numbers)
        else:
            axes.set_xticks(range(len(values)), [_label(written(value), 12) for value in values])
            axes.set_xlim(-0.5, len(values) - 0.5)
        handles: list[Any] = []
        for series, curve in enumerate(by_solver.values()):
            look, (middle, errors) = _look(series), _with_errors(curve, measure)
            points = [total.setting.swept for total in curve if total.setting.swept is not None]
            if not points:
                # Each line's dashes fall in the gaps of the one before, in case they coincide.
                dashes = 4 * series, (4, 4)
                handles.append(axes.axhline(middle[0], color=look["color"], linestyle=dashes))
                axes.axhspan(*(middle + errors[:, 0] * (-1, 1)), color=look["color"], alpha=0.1, lw=0)
                continue
            x = points if numbers else [values.index(point) for point in points]
            line = axes.errorbar(x, middle, errors, ls="-" if numbers else "none", elinewidth=1, **look)
            nudge = 5 * (swept_series.index(series) - (len(swept_series) - 1) / 2) / 72  # inches
            for part in line.get_children():
                part.set_transform(axes.transData + ScaledTranslation(nudge, 0, axes.figure.dpi_scale_trans))
            handles.append(line)
        axes.set(xlabel=printable(swept) + " (log scale)" * (axes.get_xscale() != "linear"), ylabel=name)
        axes.grid(axis="y")
        _legend(axes, handles, by_solver)
    return svg.getvalue()


def _scale_for(axes: Axes, values: Sequence[float]) -> None:
    """Use a log axis where the values span decades, and would crowd one end of a linear axis."""
    positive = sorted(value for value in values if value > 0)
    spans_decades = positive and positive[-1] / positive[0] >= 10**_DECADES_FOR_LOG_AXIS
    if spans_decades and np.median(positive) < positive[-1] / 4:
        if len(positive) == len(values):
            axes.set_xscale("log")
        else:  # linear around 0, which has no logarithm
            axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive[0])), linscale=0.5)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    elif all(isinstance(value, int) for value in values):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def ranking(totals: Sequence[Total], measure: str = "coherent", name: str = "Coherent %") -> str:
    """Each solver's score, with its adjusted Wald interval."""
    svg = io.StringIO()
    with _drawing(0.9 + 0.42 * len(totals), svg) as axes:
        middle, errors = _with_errors(totals, measure)
        axes.errorbar(middle, range(len(totals)), xerr=errors, fmt="o", color=_COLOURS[0], capsize=4)
        axes.set_yticks(range(len(totals)), [_label(total.setting.name, 20) for total in totals])
        axes.set(xlabel=name, ylim=(len(totals) - 0.5, -0.5))
        axes.grid(axis="x")
    return svg.getvalue()


def confirmed_and_recognised(totals: Sequence[Total]) -> str:
    """How often each solver's scenes recur in unseen images, against how often they give their cue away."""
    by_solver, svg = _curves(totals), io.StringIO()
    with _drawing(3.8 + 0.25 * len(by_solver), svg) as axes:
        handles = []
        for series, curve in enumerate(by_solver.values()):
            (x, x_errors), (y, y_errors) = (_with_errors(curve, name) for name in ("recognised", "coherent"))
            look, size = _look(series), 6 + 3.5 * (series % 3)  # two solvers may share a point
            axes.errorbar(x, y, y_errors, x_errors, fmt="none", ecolor=look["color"], alpha=0.35, lw=1)
            handles += axes.plot(x, y, ls="-" if len(curve) > 1 else "none", ms=size, **look)
            for end, points_up in (0, 7), (-1, -15):
                if (value := curve[end].setting.swept) is not None:
                    where: dict[str, Any] = {"xytext": (7, points_up), "textcoords": "offset points"}
                    axes.annotate(_label(written(value), 12), (x[end], y[end]), color=look["color"], **where)
        axes.set(xlabel="Recognised %", ylabel="Confirmed %")
        axes.grid()
        _legend(axes, handles, by_solver)
    return svg.getvalue()
