"""A detector's scores. Its weak guesses are no facts, and only the user can say where they end."""

from collections import Counter

from reverie_graph.errors import CorpusError
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.values import amount

_WEAK = 0.25  # detectors hide what is below about this, unless they are saving results to be evaluated
_MOST_WEAK = 0.1  # of all scores
_BELOW = "labels scored below --min-confidence, left out"


def is_confident(file: InputFile, score: object) -> bool:
    """Whether a label with this score is kept. What is no number is no score."""
    if isinstance(score, bool) or score in (None, "", "-") or (level := amount(str(score))) is None:
        return True
    file.remembered("scores", Counter[bool])[level < _WEAK] += 1
    if (least := file.options.min_confidence) is not None:
        file.summary.counts[_BELOW] += level < least
    return least is None or level >= least


def check_scores(file: InputFile) -> None:
    """Judge all the scores of the file's corpus, once it is read."""
    by_weakness = file.remembered("scores", Counter[bool])
    if file.options.min_confidence is not None and not by_weakness:
        file.summary.warnings.append("--min-confidence left nothing out, because no scores were found.")
    if file.options.min_confidence is None and by_weakness[True] > _MOST_WEAK * by_weakness.total():
        raise CorpusError(
            f"{by_weakness[True]:,} of the {by_weakness.total():,} labels with a score are scored under "
            f"{_WEAK}, and a detector's weak guesses are no facts. Say --min-confidence 0.5, or another "
            "least score, to leave them out. Say --min-confidence 0 to keep them all."
        )
