"""Columns of yes and no: one for each label, or one that says whether a row's label is in its image."""

from collections.abc import Callable
from typing import Any

from reverie_graph.readers import names
from reverie_graph.readers.box_names import find_box
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.tables import Rows, column, repeats
from reverie_graph.readers.values import amount


def largest_amounts(header: list[str], rows: Rows) -> dict[int, float]:
    """Return the largest value of each named column that holds only yes, no and whole numbers."""
    largest = {}
    for at, name in enumerate(header):
        values = {str(cell).strip() for cell in column(rows, at)}
        is_unused = values == {""} and names.is_detail_name(name) and len(header) <= 20
        amounts = [number for number in map(amount, values) if number is not None and number >= -1]
        if name and not is_unused and sum(not number % 1 for number in amounts) == len(values):
            largest[at] = max(amounts)
    return largest if any(top > 0 for top in largest.values()) else {}


def are_counts(header: list[str], rows: Rows, places: list[int]) -> bool:
    """Whether columns of whole numbers say how many of each label an image has, rather than which class."""
    zeros = sum(not amount(str(cell)) for at in places for cell in column(rows, at))
    are_classes = all(names.label_stem(header[at], any_kind=True) for at in places)
    return (
        len(places) > 1 and zeros >= len(places) * len(rows) / 5 and not (are_classes or find_box(header).box)
    )


def one_hot_columns(
    file: InputFile, header: list[str], rows: Rows, others: list[int], largest: dict[int, float]
) -> tuple[list[int], bool]:
    """Return the columns whose names are the labels, if there are such, and whether they hold counts."""
    places = [at for at in others if largest.get(at, 2) <= 1 or (at and not names.is_detail_name(header[at]))]
    places = [at for at in places if not names.is_split_name(header[at])]
    flags = [at for at in places if largest.get(at, 2) <= 1]
    # A year or a size is never 0, and is far larger than any count.
    with_zeros = [at for at in places if at in largest and not all(map(amount, column(rows, at)))]
    most = 3 * max((largest[at] for at in with_zeros), default=0)
    counts = [at for at in places if 1 < largest.get(at, 0) <= most]
    if len(counts) > 1 and len(counts + flags) == len(places) and are_counts(header, rows, places):
        return places, True
    labelled = [at for at in others if names.is_label_name(header[at])]
    # A column of labels 0 and 1 beside a yes-or-no column is not a one-hot table. Two such columns are.
    least = 5 if len(labelled) == 1 else 2
    # A few odd columns are read as flags too, so that the error names the odd cell.
    if len(flags) < least or len(places) - len(flags) > len(flags) / 5 or not set(labelled) <= set(flags):
        return [], False
    worded = [at for at in flags if str(rows[0][at : at + 1]).lower() in ("['true']", "['false']")]
    if 0 < len(worded) <= len(flags) / 5:
        raise file.error(
            f"column {header[worded[0]]!r} holds true and false, unlike the rest, so it may be no label. "
            "Say --ignore-column with its name, or --label-column all."
        )
    return places, False


def one_hot_reader(header: list[str], places: list[int], counts: bool) -> Callable[[list[Any]], list[str]]:
    # pandas puts the name of the column that it spread out before each label.
    prefix = header[places[0]].partition("_")[0] + "_"
    if names.is_label_name(prefix) and all(header[at].startswith(prefix) for at in places):
        header = [name.removeprefix(prefix) for name in header]

    def labels_of(cells: list[Any]) -> list[str]:
        labels = []
        for at in places:
            if at < len(cells) and cells[at] != "0" and (number := amount(str(cells[at]))) not in (0, -1):
                if number is None or number < 0 or (number != 1 and not counts):
                    raise TypeError(
                        f"column {header[at]!r} holds {str(cells[at])[:40]!r}, where other rows have yes or "
                        "no. If it is no label, say --ignore-column; if these are counts, --label-column all"
                    )
                labels.append(header[at])
        return labels

    return labels_of


def presence_column(header: list[str], rows: Rows, image: int | None, label: int) -> tuple[int | None, bool]:
    """Return the column that may say whether a row's label is in its image, and whether it certainly does."""
    are_pairs = repeats(rows, image)  # elsewhere, a score or a flag is about the image
    others = [at for at in range(len(header)) if at not in (image, label)]
    named = [
        at for at in others if (names.is_presence_name if are_pairs else names.is_verdict_name)(header[at])
    ]
    flags = [
        at for at, top in largest_amounts(header, rows).items() if top == 1 and at in others and are_pairs
    ]
    if found := [at for at in flags if names.is_answer_name(header[at])] + named:
        return min(found, key=lambda at: names.is_score_name(header[at])), True
    flags = [
        at for at in flags if not (names.is_trait_name(header[at]) or all(map(amount, column(rows, at))))
    ]
    # Where every image has a row for every label, nothing else can say which of them it has.
    images, labels = (len(set(map(str, column(rows, at or 0)))) for at in (image, label))
    is_grid = (
        len(flags) == 1 and min(images, labels) > 1 and images * (labels - 1) < len(rows) <= images * labels
    )
    return flags[0] if flags else None, is_grid or not flags
