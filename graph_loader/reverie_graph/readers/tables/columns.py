"""Which column holds the image ids, which hold labels, and which a box."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from reverie_graph.readers import names
from reverie_graph.readers.box_names import BoxNames, find_box
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.tables import Rows, column, flags, is_blank, repeats


@dataclass(frozen=True)
class Columns:
    """Places from 0."""

    id: int | None
    labels: list[int]
    boxes: BoxNames
    open_ended: bool = False  # every cell after the last label column is a label too
    one_hot: bool = False  # a column's name is the label, and its cell says whether the image has it
    counts: bool = False  # or how many of it


def named_columns(file: InputFile, header: list[str], rows: Rows) -> Columns:
    """Choose the columns of a table with a header."""
    options, largest = file.options, flags.largest_amounts(header, rows)
    labels = places(file, header, len(header), options.label_columns)
    if options.id_column is None:
        image = _id_column(header, rows, labels * (len(labels) < len(header)), largest)
    else:
        image = next(iter(places(file, header, len(header), [options.id_column])), None)
    ignored = [image, *places(file, header, len(header), options.ignore_columns)]
    others = [at for at in range(len(header)) if at not in ignored]

    if options.label_columns:
        labels = [at for at in labels if at in others]
        counts = one_hot = (
            len(labels) > 1
            and largest.keys() >= set(labels)
            and (max(largest[at] for at in labels) <= 1 or flags.are_counts(header, rows, labels))
        )
    else:
        labels, counts = flags.one_hot_columns(file, header, rows, others, largest)
        one_hot, labels = bool(labels), labels or _label_columns(file, header, others, rows)
    if not labels:
        raise file.error("has no column of labels beside its ids.")
    if image is None and options.id_column is None:
        _check_no_ids(file, header, [at for at in others if at not in labels], rows)
    free = [name * (at in others and at not in labels) for at, name in enumerate(header)]
    boxes = _chosen_box(file, header, len(header)) or find_box(free)
    return Columns(image, labels, boxes, not one_hot and labels[-1] == len(header) - 1, one_hot, counts)


def unnamed_columns(file: InputFile, rows: Rows, has_ids: bool | None) -> Columns:
    """Choose the columns of a table with no header: an id, then labels, unless the cells speak against it."""
    options, width = file.options, max(map(len, rows))
    first = next(at for at in range(width) if not all(map(is_blank, column(rows, at))))
    # Google's AutoML puts TRAIN or TEST before the picture.
    first += all(map(names.is_split, column(rows, first))) and all(
        map(names.looks_like_id, column(rows, first + 1))
    )
    if options.id_column is None:
        image = first if _starts_with_ids(file, rows, first, has_ids) else None
    else:
        image = next(iter(places(file, [], width, [options.id_column])), None)
    label, found = _box_row(rows, first) if image == first else (None, [])
    boxes = _chosen_box(file, [], width) or BoxNames("xyxy" if len(rows[0]) > first + 7 else None, found, [])
    if options.label_columns and list(options.label_columns) != ["all"]:
        return Columns(image, places(file, [], width, options.label_columns), boxes)
    if label is not None and not options.label_columns:
        return Columns(image, [label], boxes)
    boxes = boxes if options.box_columns else BoxNames(None, [], [])
    ignored = [image, *boxes.box, *boxes.size, *places(file, [], width, options.ignore_columns)]
    labels = [at for at in range(first, max(width, (image or 0) + 2)) if at not in ignored] or [width]
    if not options.label_columns:
        _check_all_are_labels(file, rows, labels)
    return Columns(image, labels, boxes, open_ended=labels[-1] >= width - 1)


def places(file: InputFile, header: list[str], width: int, chosen: Sequence[str]) -> list[int]:
    """Return the places of the columns that the user gave by name or by number."""
    if list(chosen) in (["all"], ["none"]):
        return list(range(width)) if "all" in chosen else []
    return sorted({_place(file, header, width, name) for name in chosen})


def _place(file: InputFile, header: list[str], width: int, name: str) -> int:
    if name in header:
        return header.index(name)
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    for at, other in enumerate(header):
        if names.key(other) == names.key(name) != "":
            return at
    columns = (
        f"Its columns are {names.listed(header)}" if header else f"It has no header, and {width} columns"
    )
    raise file.error(f"has no column {name!r}. {columns}.")


def _chosen_box(file: InputFile, header: list[str], width: int) -> BoxNames | None:
    chosen = [_place(file, header, width, name) for name in file.options.box_columns]
    box = chosen[: 1 if len(chosen) < 4 else 4]
    rest = find_box([name * (at not in box) for at, name in enumerate(header)])
    return BoxNames(None, box, chosen[len(box) :] or rest.size) if chosen else None


def _id_column(header: list[str], rows: Rows, labels: list[int], largest: dict[int, float]) -> int | None:
    # In a one-hot table, "image" may be a label. A first column of ids may also be all 1, in a tiny table.
    flagged = [at for at, top in largest.items() if top <= 1]
    if not (len(flagged) > max(len(header) / 2, 2) and repeats(rows, 0)):
        flagged = [at for at in flagged if at]
    plain = [at for at in range(len(header)) if at not in labels + flagged]
    plain = [at for at in plain if at == 0 or all(isinstance(cell, str) for cell in column(rows, at))]
    pictures = [at for at in plain if all(map(names.is_picture_name, column(rows, at)))]
    named = sorted(
        (at for at in plain if names.is_id_name(header[at])), key=lambda at: names.id_rank(header[at]) or 0
    )
    if not (candidates := named + pictures):
        return None
    best, *others = candidates
    if names.is_row_id_name(header[best]) and not repeats(rows, best):
        # A plain id that never repeats numbers the rows, if a picture's name does repeat.
        named_pictures = (at for at in others if at in pictures or names.is_picture_word(header[at]))
        return next((at for at in named_pictures if repeats(rows, at)), best)
    return best


def _label_columns(file: InputFile, header: list[str], others: list[int], rows: Rows) -> list[int]:
    numeric = [
        at for at in others if all(names.is_number(cell) or is_blank(cell) for cell in column(rows, at))
    ]
    # Where each class number has a name of its own in another column, the names are the labels.
    for number in (at for at in numeric if names.is_class_number_name(header[at])):
        for at in (at for at in others if at not in numeric and names.is_name_of_names(header[at])):
            numbers, words = column(rows, number), list(map(str, column(rows, at)))
            if len(set(numbers)) == len(set(words)) == len(set(zip(numbers, words, strict=True))):
                return [at]

    labels = [at for at in others if names.is_label_name(header[at])]
    if not labels:
        likely = [at for at in others if names.label_stem(header[at], likely=True)]
        explained = {*likely, *numeric, *find_box(header).box}
        labels = likely * all(at in explained or names.is_detail_name(header[at]) for at in others)
    # label_1 and label_2 belong together; label and label_name may say one thing twice.
    if len({names.family(header[at]) for at in labels}) == 1:
        return labels
    no_id = " and the images' with --id-column" * (len(others) == len(header))
    raise file.error(
        f"it is not certain which of its columns hold labels: {names.listed(header)}. Name them with "
        f"--label-column (which may repeat, or be all){no_id}."
    )


def _check_no_ids(file: InputFile, header: list[str], unused: list[int], rows: Rows) -> None:
    """Take each row as an image only if no column could be tying rows together."""
    for at in unused:
        identifies = at == 0 or names.key(header[at]).endswith(("url", "uri", "link", "name", "title"))
        if (identifies or not names.is_detail_name(header[at])) and repeats(rows, at):
            raise file.error(
                f"it is not certain which of its columns names the image: {names.listed(header)}. "
                "Name it with --id-column, or say --id-column none if each row is an image."
            )


def _starts_with_ids(file: InputFile, rows: Rows, first: int, expected: bool | None) -> bool:
    rows = rows[:500]
    starts = [str(cell).strip().lower() for cell in column(rows, first)]
    later = {str(cell).strip().lower() for cells in rows for cell in cells[first + 1 :]}
    look_like_ids = sum(map(names.looks_like_id, starts)) > len(rows) / 2
    if look_like_ids and sum(map(names.looks_like_id, later)) <= 0.8 * len(later):  # the labels are words
        return True
    are_also_labels = sum(start in later for start in starts) >= len(rows) / 4
    numbers, codes = (
        [int(cell) for cell in own if cell.isdecimal() and len(cell) < 19] for own in (starts, later)
    )
    if len(numbers) == len(starts):
        # Ids count up, or at least rise. The first codes of shopping baskets, say, do neither.
        rise = max(numbers) - min(numbers) < 1.2 * len(set(numbers)) or (
            numbers[4:] and numbers == sorted(numbers)
        )
        if rise and (len(set(numbers)) == len(rows) or max(map(len, rows)) == first + 2):
            return True
        are_also_labels |= len(codes) == len(later) > 0 and min(codes) <= statistics.median(numbers) <= max(
            codes
        )
    if (look_like_ids or expected) and not are_also_labels:
        return True
    if not look_like_ids and expected is False:
        return False
    raise file.error(
        f"has no header, and its first column ({starts[0][:40]!r}, …) may hold image ids or labels"
        f"{', since such values also stand in later columns' * are_also_labels}. "
        f"Say --id-column {first + 1}, or --id-column none if every cell is a label."
    )


def _box_row(rows: Rows, first: int) -> tuple[int | None, list[int]]:
    """Return the places of the label and the box, if each row is a picture, one label and four numbers."""
    kinds = {
        "".join(
            "_" if is_blank(cell) else "N" if names.is_number(cell) else "W" for cell in cells[first + 1 :]
        )
        for cells in rows
    } - {""}
    if kinds <= {"WNN__NN", "WNNNNNNNN"} and kinds:  # AutoML's two corners of four, or all of them
        return first + 1, [first + 2, first + 3, first + 6, first + 7]
    if kinds - {"W"} == {"WNNNN"}:
        return first + 1, list(range(first + 2, first + 6))
    return (first + 5, list(range(first + 1, first + 5))) if kinds - {"____W"} == {"NNNNW"} else (None, [])


def _check_all_are_labels(file: InputFile, rows: Rows, labels: list[int]) -> None:
    """Refuse columns of scores, sizes, links or flags, which a header would have explained."""
    if len(rows := [cells for cells in rows if len(cells) > labels[0]]) < 2:
        return
    columns = {at: list(map(str, column(rows, at))) for at in labels if at < min(map(len, rows))}
    numeric = [at for at, cells in columns.items() if all(map(names.is_number, cells))]
    suspects = [at for at, cells in columns.items() if all("://" in cell for cell in cells)]
    suspects += [at for at in numeric if all("." in cell for cell in columns[at])]
    if any(not names.is_number(cell) and not is_blank(cell) for cells in rows for cell in cells[labels[0] :]):
        suspects += numeric if len(rows) > 2 and (len(set(map(len, rows))) == 1 or len(numeric) > 1) else []
    elif (
        len(labels) > 1 and not file.options.class_names
    ):  # whole numbers may be labels, but not 0 and 1 alone
        suspects += numeric if all(set(cells) <= {"0", "1", "-1"} for cells in columns.values()) else []
        suspects += numeric if len(numeric) == len(labels) >= 4 and repeats(rows, labels[0] - 1, 0.1) else []
    if suspects:
        raise file.error(
            f"has no header, and column {min(suspects) + 1} ({columns[min(suspects)][0][:40]!r}, …) does not "
            "look like labels. Add a header, or give the numbers of the label columns with --label-column, "
            "or name columns of 0 and 1 with --class-names."
        )
