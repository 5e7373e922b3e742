"""One HTML file, with no script and nothing to fetch."""

import re
from base64 import b64encode

import jinja2
from markupsafe import Markup

from reverie.text import printable
from reverie_server.evaluation import plots, results
from reverie_server.evaluation.experiment import VARIETY_SCENES, WAYS, written
from reverie_server.evaluation.listener import GUESSES
from reverie_server.evaluation.rounds import BLOCKS, MIN_OTHER_IMAGES, MIN_VARIETY_IMAGES
from reverie_server.evaluation.statistics import ALPHA
from reverie_server.evaluation.summary import FEWEST_DIFFERING_CUES

_TITLES = {
    None: "Reverie evaluation",
    "paper1": "Paper 1: Coherencer against Thagard's model",
    "paper2": "Paper 2: Coherencer against Coherence Net",
}
_COMPARISONS_IN_FULL = 30  # the rest keep their row in the table, and their figures in summary.json


def render(found: results.Results) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    words = ["bounds", "counted", "gap", "heading", "milliseconds", "p_value", "percent"]
    words += "variety_heading", "verdict"
    environment.filters |= {name: getattr(results, name) for name in words}
    environment.filters |= {"written": written, "number": plots.number}
    environment.filters |= {"image": _image, "breakable": _breakable}
    return environment.get_template("report.html.jinja").render(
        vars(found),
        title=_TITLES[found.experiment.preset],
        plots=plots,
        in_full=_COMPARISONS_IN_FULL,
        blocks=BLOCKS,
        min_other_images=MIN_OTHER_IMAGES,
        min_variety_images=MIN_VARIETY_IMAGES,
        variety_scenes=VARIETY_SCENES,
        ways=WAYS,
        guesses=GUESSES,
        fewest_differing_cues=FEWEST_DIFFERING_CUES,
        alpha=ALPHA,
    )


def _image(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _breakable(text: str) -> Markup:
    """Let a narrow column break a setting's name between its parts."""
    return Markup("<wbr>").join(re.split("(?<=[:,])", printable(text)))
