"""The report's plots, as SVG."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from textwrap import fill
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reverie.text import printable
from reverie_server.evaluation.experiment import written
from reverie_server.evaluation.summary import Comparison, Share, Total

# Okabe and Ito's colours, with a marker each, so that no reader needs colour.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
_MARKERS = "osD^vPX<>"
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
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format")))


def _label(text: str, width: int) -> str:
    return fill(printable(text).replace(":", ": ").replace(",", ", "), width, max_lines=4, placeholder="…")


def _with_errors(shares: Sequence[Share]) -> tuple[Any, Any]:
    middle = 100 * np.array([share.share for share in shares])
    return middle, np.abs(100 * np.array([share.interval for share in shares]).T - middle)


def discordance(comparison: Comparison) -> str:
    """Paper 1's Figure 2: the cues on which only one solver succeeds, with their spread over runs."""
    assert comparison.mcnemar
    table, svg = comparison.mcnemar.table, io.StringIO()
    with _drawing(3.2, svg) as axes:
        heights = table[0][1], table[1][0]
        bars = axes.bar([0, 1], heights, 0.55, yerr=comparison.discordant_sd, color=_COLOURS[:2], capsize=6)
        axes.bar_label(bars, fmt="{:,.1f}", padding=3)
        names = comparison.first, comparison.second
        axes.set_xticks([0, 1], [_label(f"only {name} succeeds", 22) for name in names])
        axes.set(ylabel="Cues, mean over runs", ylim=(0, max(1, 1.12 * axes.get_ylim()[1])))
        axes.grid(axis="y")
    return svg.getvalue()


def curves(totals: Sequence[Total], swept: str) -> str:
    """Paper 2's Figure 3: each solver's score along the sweep, with adjusted Wald intervals."""
    every_series, svg = dict.fromkeys(total.setting.series for total in totals), io.StringIO()
    values = list(dict.fromkeys(t.setting.swept for t in totals if t.setting.swept is not None))
    numeric = not any(isinstance(value, bool | str) for value in values)
    with _drawing(3.4 + 0.25 * len(every_series), svg) as axes:
        handles: list[Any] = []
        for series, colour, marker in zip(every_series, cycle(_COLOURS), cycle(_MARKERS), strict=False):
            curve = [total for total in totals if total.setting.series == series]
            middle, errors = _with_errors([total.coherent for total in curve])
            points = [total.setting.swept for total in curve if total.setting.swept is not None]
            if not points:
                handles.append(axes.axhline(middle[0], color=colour, linestyle="--"))
                axes.axhspan(
                    *(100 * end for end in curve[0].coherent.interval), color=colour, alpha=0.1, lw=0
                )
                continue
            x = np.array(points if numeric else [values.index(point) for point in points])
            order = np.argsort(x)
            style = f"{marker}-" if numeric else marker
            line = axes.errorbar(
                x[order], middle[order], errors[:, order], fmt=style, color=colour, capsize=3
            )
            handles.append(line)
        if not numeric:
            axes.set_xticks(range(len(values)), [_label(written(value), 12) for value in values])
            axes.set_xlim(-0.5, len(values) - 0.5)
        elif all(isinstance(value, int) for value in values):
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel=printable(swept), ylabel="Percent correct")
        axes.grid(axis="y")
        axes.figure.legend(handles, [_label(name, 48) for name in every_series], loc="outside lower left")
    return svg.getvalue()


def ranking(totals: Sequence[Total]) -> str:
    """Each solver's score, with its adjusted Wald interval."""
    svg = io.StringIO()
    with _drawing(0.9 + 0.42 * len(totals), svg) as axes:
        middle, errors = _with_errors([total.coherent for total in totals])
        axes.errorbar(middle, range(len(totals)), xerr=errors, fmt="o", color=_COLOURS[0], capsize=4)
        axes.set_yticks(range(len(totals)), [_label(total.setting.name, 20) for total in totals])
        axes.set(xlabel="Percent correct", ylim=(len(totals) - 0.5, -0.5))
        axes.grid(axis="x")
    return svg.getvalue()
