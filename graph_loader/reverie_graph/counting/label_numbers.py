"""From labels as files spell them to numbers, with the user's stop words and synonyms applied."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from reverie_graph.labels import MAX_NAME_BYTES, normalise
from reverie_graph.readers.files import NOT_UNICODE, is_text
from reverie_graph.readers.options import ReadOptions
from reverie_graph.readers.values import UNCALCULATED, BadValue
from reverie_graph.rules import LabelRules

NO_LABEL = -1

_SPREADSHEET_ERROR = re.compile(r"#(n/a|name\?|ref!|value!|div/0!|num!|null!|spill!)", re.IGNORECASE)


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
        self.is_exact = False  # whether the current file's labels are beyond doubt
        self.dropped: set[str] = set()
        self.merged: set[str] = set()
        self.rules = LabelRules.of(options.merge_labels, options.drop_labels)
        self._synonyms: defaultdict[str, set[str]] = defaultdict(set)
        for synonym, label in self.rules.merged.items():
            self.add_synonyms(label, [synonym])

    def __missing__(self, spelling: str) -> int:
        label = self.rules.kept_as(given := normalise(spelling))
        if label != given:
            (self.merged if label else self.dropped).add(given)
        check_name("label", label)
        if label.startswith("#") and not self.is_exact:
            check_cell("label", label)
        number = self[spelling] = self.numbers.setdefault(label, len(self.numbers)) if label else NO_LABEL
        return number

    def add_synonyms(self, label: str, names: Iterable[str]) -> None:
        for name in map(normalise, names):
            with suppress(BadValue):  # one that Neo4j could not hold is no reason to refuse the file
                check_name("synonym", name)
                self._synonyms[self.rules.kept_as(normalise(label))].add(name)

    def synonyms(self, labels: Iterable[str]) -> dict[str, list[str]]:
        """Return the synonyms of those of these labels that have any: the corpus's own, and the user's."""
        found = {
            label: self._synonyms.get(label, set()) - {label, ""} - self.rules.dropped for label in labels
        }
        return {label: sorted(names) for label, names in found.items() if names}
