"""Which column holds the image ids, and which hold labels."""

from dataclasses import dataclass
from typing import Any

from reverie_graph.readers.files import InputFile
from reverie_graph.readers.tables import is_blank, names

PRESENT = frozenset({"1", "1.0", "1,0", "true", "yes", "y", "x", "✓"})
ABSENT = frozenset({"", "0", "0.0", "0,0", "-1", "false", "no", "n"})
_FLAGS = PRESENT | ABSENT

Rows = list[list[Any]]


@dataclass(frozen=True)
class Columns:
    """Places from 0."""

    id: int | None
    labels: list[int]
    open_ended: bool = False  # every cell after the last label column is a label too
    one_hot: bool = False  # a column's name is the label, and its cell says whether the image has it


def cell_at(cells: list[Any], at: int) -> Any:
    return cells[at] if at < len(cells) else ""


def named_columns(file: InputFile, header: list[str], rows: Rows) -> Columns:
    """Choose the columns of a table with a header."""
    image, labels = _chosen_id(file, header, len(header)), _chosen_labels(file, header, len(header))
    flags = _flag_columns(header, rows)
    if file.options.id_column is None:
        candidates = [at for at, name in enumerate(header) if names.is_id_name(name)]
        candidates = [at for at in candidates if at not in labels or len(labels) == len(header)]
        # In a one-hot table, "image" may be a label.
        candidates = [at for at in candidates if at == 0 or (at not in flags and _is_plain(rows, at))]
        image = min(candidates, key=lambda at: names.id_rank(header[at]) or 0, default=None)
    others = [at for at in range(len(header)) if at != image]

    if file.options.label_columns:
        labels = [at for at in labels if at != image]
        one_hot = len(labels) > 1 and flags.issuperset(labels)
    elif one_hot := _is_one_hot(header, others, flags):
        labels = [at for at in others if at in flags or not _is_beside_flags(header, at)]
    else:
        labels = _label_columns(file, header, others, rows)
    if not labels:
        raise file.error("has no column of labels beside its ids.")
    if image is None and file.options.id_column is None:
        _check_no_ids(file, header, labels, rows)
    open_ended = not one_hot and labels[-1] == len(header) - 1
    return Columns(image, labels, open_ended, one_hot)


def unnamed_columns(file: InputFile, rows: Rows, has_ids: bool | None) -> Columns:
    """Choose the columns of a table with no header: an id, then labels, unless the cells speak against it."""
    width = max(map(len, rows))
    first = next(at for at in range(width) if any(not is_blank(cell_at(cells, at)) for cells in rows))
    image = _chosen_id(file, [], width)
    if file.options.id_column is None:
        image = first if _starts_with_ids(file, rows, first, has_ids) else None
    if file.options.label_columns and list(file.options.label_columns) != ["all"]:
        return Columns(image, _chosen_labels(file, [], width))
    labels = [at for at in range(first, max(width, (image or 0) + 2)) if at != image]
    if not file.options.label_columns:
        _check_all_are_labels(file, rows, labels)
    return Columns(image, labels, open_ended=True)


def _chosen_id(file: InputFile, header: list[str], width: int) -> int | None:
    chosen = file.options.id_column
    return None if chosen in (None, "none") else _place(file, header, width, chosen or "")


def _chosen_labels(file: InputFile, header: list[str], width: int) -> list[int]:
    if list(file.options.label_columns) == ["all"]:
        return list(range(width))
    return sorted({_place(file, header, width, name) for name in file.options.label_columns})


def _place(file: InputFile, header: list[str], width: int, name: str) -> int:
    if name in header:
        return header.index(name)
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    for at, other in enumerate(header):
        if names.key(other) == names.key(name) != "":
            return at
    columns = f"Its columns are {_listed(header)}" if header else f"It has no header, and {width} columns"
    raise file.error(f"has no column {name!r}. {columns}.")


def _listed(header: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in header[:15]) + ", …" * (len(header) > 15)


def _is_plain(rows: Rows, at: int) -> bool:
    return all(isinstance(cell_at(cells, at), str) for cells in rows)


def _flag_columns(header: list[str], rows: Rows) -> set[int]:
    """Return the named columns that hold nothing but yes and no, provided that there is a yes somewhere."""
    flags, any_present = set(), False
    for at, name in enumerate(header):
        if name and (not rows or str(cell_at(rows[0], at)).strip().lower() in _FLAGS):
            values = {str(cells[at]).strip().lower() for cells in rows if at < len(cells)}
            if values <= _FLAGS and (values - {""} or not names.is_detail_name(name) or len(header) > 20):
                flags.add(at)
                any_present |= not values.isdisjoint(PRESENT)
    return flags if any_present else set()


def _is_beside_flags(header: list[str], at: int) -> bool:
    return at == 0 or names.is_detail_name(header[at])


def _is_one_hot(header: list[str], others: list[int], flags: set[int]) -> bool:
    # A few odd columns are read as flags too, so that the error names the odd cell.
    if sum(at not in flags and not _is_beside_flags(header, at) for at in others) > len(flags) / 5:
        return False
    if any(names.is_label_name(header[at]) for at in others if at not in flags):
        return False
    # A column of labels 0 and 1 beside a yes-or-no column is not a one-hot table.
    least = 5 if any(names.is_label_name(header[at]) for at in others) else 2
    return len(flags.intersection(others)) >= least


def _label_columns(file: InputFile, header: list[str], others: list[int], rows: Rows) -> list[int]:
    def family(likely: bool) -> tuple[list[int], set[str | None]]:
        places = [at for at in others if names.label_stem(header[at], likely=likely)]
        return places, {names.label_stem(header[at], likely=likely) for at in places}

    labels, stems = family(likely=False)
    if not labels:
        labels, stems = family(likely=True)
        unexplained = [at for at in others if at not in labels and not names.is_detail_name(header[at])]
        if not all(
            names.is_number(cells[at]) or is_blank(cells[at])
            for at in unexplained
            for cells in rows
            if at < len(cells)
        ):
            stems = set()
    # label_1 and label_2 belong together; label and label_name may say one thing twice.
    if len(stems) == 1 and len({names.family(header[at]) for at in labels}) == 1:
        return labels
    no_id = " and the images' with --id-column" * (len(others) == len(header))
    raise file.error(
        f"it is not certain which of its columns hold labels: {_listed(header)}. Name them with "
        f"--label-column (which may repeat, or be all){no_id}."
    )


def _check_no_ids(file: InputFile, header: list[str], labels: list[int], rows: Rows) -> None:
    """Take each row as an image only if no column could be tying rows together."""
    for at, name in enumerate(header):
        identifies = at == 0 or names.key(name).endswith(("url", "uri", "link", "name", "title"))
        if at not in labels and (identifies or not names.is_detail_name(name)):
            values = [text for cells in rows if (text := str(cell_at(cells, at)).strip())]
            if len(set(values)) < len(values):
                raise file.error(
                    f"it is not certain which of its columns names the image: {_listed(header)}. "
                    "Name it with --id-column, or say --id-column none if each row is an image."
                )


def _starts_with_ids(file: InputFile, rows: Rows, first: int, expected: bool | None) -> bool:
    starts = [cell_at(cells, first) for cells in rows]
    if sum(map(names.looks_like_id, starts)) > len(rows) / 2:
        return True
    if expected is False:
        return False
    later = {str(cell).strip().lower() for cells in rows for cell in cells[first + 1 :]}
    also_labels = sum(str(start).strip().lower() in later for start in starts)
    if expected and also_labels < len(rows) / 4:
        return True
    raise file.error(
        f"has no header, and its first column ({str(starts[0])[:40]!r}, …) may hold image ids or labels. "
        f"Say --id-column {first + 1}, or --id-column none if every cell is a label."
    )


def _check_all_are_labels(file: InputFile, rows: Rows, labels: list[int]) -> None:
    """Refuse columns of scores, sizes, links or flags, which a header would have explained."""
    if len(rows) < 2:
        return
    shortest = min(map(len, rows))
    columns = {at: [str(cells[at]) for cells in rows] for at in labels if at < shortest}
    numeric = [at for at, column in columns.items() if all(map(names.is_number, column))]
    suspects = [at for at, column in columns.items() if all("://" in cell for cell in column)]
    if any(not names.is_number(cell) and not is_blank(cell) for cells in rows for cell in cells[labels[0] :]):
        suspects += numeric if len(rows) > 2 and len({len(cells) for cells in rows}) == 1 else []
        suspects += [at for at in numeric if all("." in cell for cell in columns[at])]
    elif len(labels) > 1:  # labels that are all numbers are fine, unless they are flags or fractions
        suspects += [at for at in numeric if any("." in cell for cell in columns[at])]
        suspects += numeric if all(set(column) <= _FLAGS for column in columns.values()) else []
    if suspects:
        at = min(suspects)
        raise file.error(
            f"has no header, and column {at + 1} ({columns[at][0][:40]!r}, …) does not look like labels. "
            "Add a header, or give the numbers of the label columns with --label-column (or all)."
        )
