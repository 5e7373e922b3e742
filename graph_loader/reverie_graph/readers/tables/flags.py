"""Columns of yes and no: one for each label, or one that says whether a row's label is in its image."""

import math
from collections.abc import Callable
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.boxes.box_names import find_box
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.tables import Column, cell_at
from reverie_graph.readers.values import BadValue, amount

_ADVICE = "If it is no label, name it with --ignore-column; if it is, say --label-column all"


def one_hot_columns(file: InputFile, others: list[Column]) -> tuple[list[Column], float]:
    """Return any columns whose names are the labels, and the most that a cell may count."""
    parts = [own for own in others if names.is_split(own.name)]  # labels, unless each row is in just one
    parts *= len(parts) > 1 and sum(own.zeros for own in parts) == (len(parts) - 1) * len(parts[0].cells)
    answers = {text for own in others if not names.is_detail_name(own.name) for text in own.texts}
    columns = [own for own in others if not (own in parts or _is_beside_flags(own, answers))]
    flags = [own for own in columns if own.is_flag]
    # A year or a size is never 0, and is far larger than any count.
    most = 3 * max((own.largest for own in columns if own.zeros and own.largest < math.inf), default=0)
    if len(columns) - len(flags) > 1 and all(own.largest <= most for own in columns) and _are_counts(columns):
        return columns, math.inf
    labelled = [own for own in others if names.is_label_name(own.name)]
    # A column of labels 0 and 1 beside a yes-or-no column is not a one-hot table. Two such columns are.
    are_enough = len(flags) >= (5 if len(labelled) == 1 else 2) and any(own.largest for own in flags)
    # A few odd columns are read as flags too, so that the error names the odd cell.
    if not are_enough or len(columns) > 1.2 * len(flags) or not all(own.is_flag for own in labelled):
        return [], 0
    worded = [own for own in flags if own.mostly(lambda text: text[:4].isalpha() and len(text) > 3)]
    if 0 < len(worded) <= len(flags) / 5:
        raise file.error(f"{worded[0]} holds {worded[0].texts[0]!r}, unlike the rest. {_ADVICE}.")
    if split := next((own for own in (flags[0], flags[-1]) if names.may_name_split(own.name)), None):
        raise file.error(f"{split} may say which split an image is in. {_ADVICE}.")
    return columns, 1


def most_in_chosen(columns: list[Column]) -> float:
    """Return the most that a cell may count, or 0 if the user's columns hold labels, not amounts."""
    are_amounts = len(columns) > 1 and 0 < max(own.largest for own in columns) < math.inf
    return math.inf if are_amounts and (all(own.is_flag for own in columns) or _are_counts(columns)) else 0


def one_hot_reader(columns: list[Column], most: float) -> Callable[[list[Any]], list[str]]:
    # pandas puts the name of the column that it spread out before each label.
    prefix = columns[0].name.partition("_")[0] + "_"
    prefix *= names.is_label_name(prefix) and all(own.name.startswith(prefix) for own in columns)

    def is_present(column: Column, cell: str) -> bool:
        if (number := amount(cell)) is None or number % 1 or not -1 <= number <= most:
            raise BadValue(f"column {column} holds {cell[:40]!r}, where others have yes or no. {_ADVICE}")
        return number > 0

    return lambda cells: [
        own.name.removeprefix(prefix)
        for own in columns
        if own.at < len(cells) and cells[own.at] != "0" and is_present(own, str(cells[own.at]))
    ]


def presence_column(others: list[Column], image: Column | None, label: Column) -> tuple[Column | None, bool]:
    """Return the column that may say whether a row's label is in its image, and whether it certainly does."""
    # Unless rows are pairs, any other score or flag is about the image. A sample may be all of one label.
    if image is None or not (image.repeats() or label.repeats(0.99)):
        return next((own for own in others if names.is_verdict_name(own.name)), None), True
    flags = [own for own in others if own.holds_answers]
    named = [own for own in others if names.is_presence_name(own.name) or own.mostly(names.is_absent, 0)]
    if named := [own for own in flags if names.is_answer_name(own.name)] + named:
        return min(named, key=lambda own: names.is_score_name(own.name)), True
    # Where every image has a row for every label, nothing else can say which of them it has.
    images, labels = len(set(image.texts)), len(set(label.texts))
    is_grid = min(images, labels) > 1 and images * (labels - 1) < len(label.cells) <= images * labels
    flags = flags or [own for own in others if is_grid and own.largest < math.inf and own.zeros > images]
    flags = flags or [own for own in others if names.may_name_counts(own.name) and own.largest < math.inf]
    flags = [own for own in flags if is_grid or not names.is_detail_name(own.name)]
    # One answer for all of an image's rows is about the image. But the first rows may all say yes.
    varied = [own for own in flags if own.zeros and (own.pairs_with(image) > images or not image.repeats())]
    flags = [own for own in flags if (own in varied or not own.zeros) and not names.is_trait_name(own.name)]
    return max(flags, key=lambda own: own.zeros, default=None), is_grid and flags == varied[:1]


def says_no(column: Column, is_sure: bool, cells: list[Any]) -> bool:
    cell = str(cell_at(cells, column.at)).strip()
    level, is_score = amount(cell), names.is_score_name(column.name) or column.holds_scores
    if not is_sure and level is not None and level <= 0:
        raise BadValue(
            f"{column} says no. Say --presence-column {column.at + 1} if that means that the row's label is "
            "absent, or --presence-column none if it does not"
        )
    if is_sure and level is None and not is_score:
        raise BadValue(f"{column} holds {cell[:40]!r}, not yes or no. Mend it, or see --presence-column")
    if level is None or (is_score and cell in ("", "-")):  # an empty cell is a no, except among scores
        return False
    return (level <= 0) != names.is_absence_name(column.name)


def _is_beside_flags(column: Column, answers: set[str]) -> bool:
    """Whether a column is about the image. "date" is a label if it holds the answers that others do."""
    if names.is_split_name(column.name):
        return True
    if names.is_detail_name(column.name) or names.is_total_name(column.name):
        return not column.is_flag or answers.isdisjoint(column.texts)
    return not column.at and not column.is_flag and not (column.zeros and column.repeats())


def _are_counts(columns: list[Column]) -> bool:
    """Whether whole numbers say how many of each label an image has, rather than which class, or where."""
    header = [own.name for own in columns]
    has_zeros = sum(own.zeros for own in columns) >= len(columns) * len(columns[0].cells) / 5
    return has_zeros and not all(map(names.may_name_labels, header)) and not find_box(tuple(header)).box
