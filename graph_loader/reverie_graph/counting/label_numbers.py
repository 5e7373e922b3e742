"""From labels as files spell them to numbers, with the user's stop words and synonyms applied."""

import re
from collections import defaultdict
from collections.abc import Iterable

from reverie_graph.errors import CorpusError
from reverie_graph.labels import MAX_NAME_BYTES, normalise
from reverie_graph.readers.files import NOT_UNICODE, is_text
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.values import UNCALCULATED

NO_LABEL = -1

_SPREADSHEET_ERROR = re.compile(r"#(n/a|name\?|ref!|value!|div/0!|num!|null!|spill!)", re.IGNORECASE)


class BadValue(Exception):
    """A label or id that cannot be used. Whoever catches it knows the file and line."""


def check_name(kind: str, name: str, longest: int = MAX_NAME_BYTES) -> None:
    """Refuse a label or id that Neo4j could not hold."""
    if not is_text(name):
        raise BadValue(f"the {kind} {name[:40].encode(errors='replace').decode()!r} {NOT_UNICODE}")
    if len(name.encode()) > longest:
        raise BadValue(f"the {kind} {name[:40]!r}… is longer than the limit of {longest:,} bytes.")
    if "\0" in name:
        raise BadValue(f"the {kind} {name[:40]!r} holds a NUL character. Remove it, or check the --encoding.")


def check_cell(kind: str, name: str) -> None:
    """Refuse what a spreadsheet has put instead of a label or id."""
    if _SPREADSHEET_ERROR.fullmatch(name):
        raise BadValue(f"the {kind} {name.upper()} is a spreadsheet's error. Mend or empty its cell.")
    if name.upper() == UNCALCULATED:
        raise BadValue(f"the {kind} is a formula with no saved result. Open the workbook, and save it again.")


class LabelNumbers(dict[str, int]):
    """Looking up a spelling gives its label's number, or NO_LABEL. Each spelling is checked only once."""

    def __init__(self, options: ReadOptions) -> None:
        self.numbers: dict[str, int] = {}  # by label, in order of arrival
        self.labels: list[str] = []  # by number
        self.is_exact = False  # whether the current file's labels are beyond doubt
        self.dropped: set[str] = set()
        self.merged: set[str] = set()
        self.to_drop = {normalise(label) for label in options.drop_labels}
        self.to_merge = _followed({normalise(a): normalise(b) for a, b in options.merge_labels.items()})
        self._synonyms: defaultdict[str, set[str]] = defaultdict(set)
        for synonym, label in self.to_merge.items():
            self._synonyms[label].add(synonym)

    def __missing__(self, spelling: str) -> int:
        label = normalise(spelling)
        if label in self.to_merge and label not in self.to_drop:
            self.merged.add(label)
            label = self.to_merge[label]
        if label in self.to_drop:
            self.dropped.add(label)
            label = ""
        check_name("label", label)
        if label.startswith("#") and not self.is_exact:
            check_cell("label", label)
        number = self[spelling] = self.numbers.setdefault(label, len(self.numbers)) if label else NO_LABEL
        if number == len(self.labels):
            self.labels.append(label)
        return number

    def add_synonyms(self, label: str, names: Iterable[str]) -> None:
        label = normalise(label)
        if label not in self.to_drop:
            self._synonyms[self.to_merge.get(label, label)].update(map(normalise, names))

    def synonyms(self, labels: Iterable[str]) -> dict[str, list[str]]:
        """Return the synonyms of those of these labels that have any: the corpus's own, and the user's."""
        found = {
            label: sorted(filter(_can_be_held, self._synonyms[label] - {label, ""} - self.to_drop))
            for label in labels
            if label in self._synonyms
        }
        return {label: names for label, names in found.items() if names}


def _can_be_held(synonym: str) -> bool:
    try:
        check_name("synonym", synonym)
    except BadValue:
        return False
    return True


def _followed(synonyms: dict[str, str]) -> dict[str, str]:
    """Send each synonym to the end of its chain."""
    synonyms = {synonym: label for synonym, label in synonyms.items() if synonym != label}
    for synonym, label in synonyms.items():
        seen = {synonym}
        while label in synonyms:
            if label in seen:
                raise CorpusError(f"The labels to merge go round in a circle, through {label!r}.")
            seen.add(label)
            label = synonyms[label]
        synonyms[synonym] = label
    return synonyms
