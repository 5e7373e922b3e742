"""Which column holds the image ids, which hold labels, and which a box."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from reverie_graph.readers import names
from reverie_graph.readers.boxes.box_names import (
    BoxNames,
    find_box,
    find_traits,
    find_unnamed_box,
    may_be_box,
)
from reverie_graph.readers.files import ONE_IMAGE_A_FILE, InputFile
from reverie_graph.readers.tables import Column, Rows, flags, joined_id
from reverie_graph.readers.tables.cells import hold_answers, hold_objects, parsed


@dataclass(frozen=True)
class Roles:
    id: Column | None  # several columns may be joined in it
    labels: list[Column]
    boxes: BoxNames
    open_ended: bool = False  # every cell after the last label column is a label too
    most: float = 0  # if the columns' names are the labels: the most of one that a cell may say an image has
    traits: dict[str, int] = field(default_factory=dict)  # the positions of what is said of each box
    presence: tuple[Column, bool] | None = None  # what may deny a row's label, and whether it certainly does
    score: Column | None = None  # a detector's

    @property
    def ids(self) -> Sequence[Column]:
        return self.id.parts or [self.id] if self.id else []

    @cached_property
    def has_objects(self) -> bool:
        return len(self.labels) == 1 and hold_objects(self.labels[0].cells)

    @property
    def are_pairs(self) -> bool:
        return self.id is not None and self.id.repeats(0.1)

    def may_miss_boxes(self, columns: list[Column]) -> bool:
        """Whether a column that is not read looks like boxes, or four hold numbers that vary in an image."""
        if self.boxes.box or self.most:
            return False
        others = [own for own in columns if own not in self.labels]
        if any(may_be_box(own.name, parsed(cell)) for own in others for cell in own.cells[:50]):
            return True
        numbers = [own for own in others if own.is_numeric and own.zeros < len(own.cells) / 2]
        if (image := self.id) is None:
            return False
        return sum(own.pairs_with(image) > len(set(image.texts)) for own in numbers) >= 4


def named_roles(file: InputFile, columns: list[Column]) -> Roles:
    """Choose the columns of a table with a header."""
    options, labels = file.options, _chosen(file, columns, file.options.label_columns)
    free = [own for own in columns if own not in labels or labels == columns]
    image = _chosen_id(file, columns) if options.id_column else _id_column(free, columns)
    ignored = [image, *_chosen(file, columns, [*options.id_columns, *options.ignore_columns])]
    others = [own for own in columns if own not in ignored]
    if options.label_columns:
        labels = [own for own in labels if own not in ignored]
        most = flags.most_in_chosen(labels)
    else:
        labels, most = flags.one_hot_columns(file, others)
        labels = labels or _label_columns(file, columns, others)
    if not labels:
        raise file.error("has no column of labels beside its ids.")
    unused = [own for own in others if own not in labels]
    if options.id_column is None and _may_miss_ids(image, labels, unused):
        raise file.error(
            f"it is not certain which of its columns names the image: {names.listed(columns)}. "
            f"Name it with --id-column, or say --id-column none if each row is an image. {ONE_IMAGE_A_FILE}"
        )
    positions, boxes = {own.name: own.at for own in unused}, _box(file, columns, unused)
    traits = {
        trait: positions[name]
        for trait, name in find_traits(tuple(positions)).items()
        if boxes.box and trait != "score"
    }
    for own in reversed(unused):  # a list of answers or scores may stand beside the list of labels
        name, is_score = own.name.removesuffix("s"), "score" in find_traits((own.name,))
        if (is_score or names.is_presence_name(name) or names.is_answer_name(name)) and hold_answers(
            own.cells
        ):
            traits |= dict.fromkeys(["present", *["score"] * is_score], own.at)
    roles = Roles(image, labels, boxes, not most and labels[-1] is columns[-1], most, traits)
    return _with_presence(file, columns, roles)


def unnamed_roles(file: InputFile, columns: list[Column], rows: Rows, has_ids: bool | None) -> Roles:
    """Choose the columns of a table with no header: an id, then labels, unless the cells speak against it."""
    options, at = file.options, next(own.at for own in columns if own.texts)
    if columns[at].mostly(names.is_split) and columns[at + 1].mostly(names.looks_like_id):
        at += 1  # AutoML puts TRAIN or TEST before the picture
    image = _chosen_id(file, columns)
    if options.id_column is None:
        image = next((own for own in columns if all(map(names.is_picture_name, own.cells))), None)
        image = image or (columns[at] if _starts_with_ids(file, columns[at], rows[:500], has_ids) else None)
    boxes, labels = _box(file, columns, []), _chosen(file, columns, options.label_columns)
    labels_at = [own.at for own in labels if labels != columns]
    if image and (found := find_unnamed_box(rows[:200], at, image.at, labels_at)):
        labels, boxes = labels or [columns[found[0]]], boxes if boxes.box else found[1]
    elif image and not labels and columns[at:] == [image, *columns[-2:]] and columns[-1].holds_scores:
        labels = [columns[-2]] * (not columns[-2].holds_scores)
    if labels and labels != columns:
        return _with_presence(file, columns, Roles(image, labels, boxes))
    ignored = [
        image,
        *_chosen(file, columns, [*options.id_columns, *options.ignore_columns, *options.box_columns]),
    ]
    labels = [own for own in columns[at:] if own not in ignored] or columns[-1:]
    if not options.label_columns:
        _check_all_are_labels(file, labels, [cells for cells in rows if len(cells) > labels[0].at], image)
    return _with_presence(file, columns, Roles(image, labels, boxes, open_ended=labels[-1] is columns[-1]))


def _with_presence(file: InputFile, columns: list[Column], roles: Roles) -> Roles:
    """Add the columns that say whether a row's label is in its image, and how sure a detector is of that."""
    given, (label, *more) = file.options.presence_column, roles.labels
    if given == "none" or (not given and (more or (roles.open_ended and not label.name))):
        return roles
    used = [*roles.ids, *roles.labels, *_chosen(file, columns, file.options.ignore_columns)]
    taken = [*roles.traits.values(), *roles.boxes.box, *roles.boxes.size]
    others = [own for own in columns if own not in used and own.at not in taken]
    column, is_sure = (
        (_find(file, columns, given), True) if given else flags.presence_column(others, roles.id, label)
    )
    if label.name:
        scores = [
            own for own in others if "score" in find_traits((own.name,)) and (column or roles.boxes.box)
        ]
    else:
        scores = [own for own in others if own.holds_scores]
        scores *= len(scores) == 1
    scores = [own for own in [column] if own and given and own.holds_scores] + scores
    presence = (
        (column, is_sure) if column and (is_sure or not roles.boxes.box) else None
    )  # what has a box is there
    if scores and not label.name and not given:
        presence = scores[0], True
    return replace(roles, presence=presence, score=next(iter(scores), None))


def _chosen(file: InputFile, columns: list[Column], given: Sequence[str]) -> list[Column]:
    """Return the columns that the user gave by name or by number, in the table's order."""
    found = columns if list(given) == ["all"] else {_find(file, columns, name) for name in given}
    return sorted(found, key=lambda own: own.at)


def _chosen_id(file: InputFile, columns: list[Column]) -> Column | None:
    """Return the column that the user gave for the ids, or one that joins those that they gave."""
    parts = list(dict.fromkeys(_find(file, columns, name) for name in file.options.id_columns))
    if len(parts) < 2:
        return next(iter(parts), None)
    cells = [joined_id(own) for own in zip(*(part.cells for part in parts), strict=True)]
    return Column(parts[0].at, "/".join(part.name for part in parts if part.name), cells, parts)


def _find(file: InputFile, columns: list[Column], name: str) -> Column:
    found = [own for own in columns if own.name == name] + [own for own in columns if str(own.at + 1) == name]
    if found := found + [own for own in columns if names.key(own.name) == names.key(name) != ""]:
        return found[0]
    raise file.error(f"has no column {name!r}. Its columns are {names.listed(columns)}.")


def _box(file: InputFile, columns: list[Column], unused: list[Column]) -> BoxNames:
    given = [_find(file, columns, name).at for name in file.options.box_columns]
    found = find_box(tuple(own.name * (own in unused and own.at not in given) for own in columns))
    numbers = 1 if len(given) < 4 else 4
    return BoxNames(None, given[:numbers], given[numbers:] or found.size) if given else found


def _id_column(free: list[Column], columns: list[Column]) -> Column | None:
    # In a one-hot table, "image" may be a label. But in a tiny table, the first column's ids may be 0 and 1.
    is_one_hot = sum(own.is_flag for own in columns) > max(len(columns) / 2, 2) and columns[0].repeats()
    free = [own for own in free if not own.is_flag or not (own.at or is_one_hot)]
    free = [own for own in free if all(isinstance(cell, str) for cell in own.cells)]
    named = sorted((own for own in free if names.is_id_name(own.name)), key=lambda c: names.id_rank(c.name))
    pictures = [own for own in free if all(map(names.is_picture_name, own.cells))]
    best = next(iter(named + pictures), None)
    if best and names.is_row_id_name(best.name) and not best.repeats():
        # A plain id that never repeats only numbers the rows, if a picture's name does repeat.
        others = [own for own in named if names.is_picture_word(own.name)] + pictures
        return next((own for own in others if own.repeats()), best)
    return best


def _label_columns(file: InputFile, columns: list[Column], others: list[Column]) -> list[Column]:
    # Where each class number has a name of its own in another column, the names are the labels.
    worded = [own for own in others if own.mostly(lambda text: any(map(str.isalpha, text)), 0)]
    for numbers in (own for own in others if own not in worded and names.is_class_number_name(own.name)):
        for words in worded:
            kinds = min(len(set(numbers.texts)), len(set(words.texts)))
            # Under any other name, the words must match the numbers exactly, and often.
            is_often = kinds > 2 and numbers.repeats(0.7) and numbers.largest < 1000
            slack = 1.25 if names.is_name_of_names(words.name) else is_often
            if numbers.pairs_with(words) <= kinds * slack:
                return [words]
    labels = [own for own in others if names.is_label_name(own.name)]
    likely = [own for own in others if names.is_likely_label_name(own.name)]
    box = find_box(tuple(own.name for own in columns)).box
    rest = [own for own in others if own not in likely and own.at not in box]
    labels = labels or likely * all(own.is_numeric or names.is_detail_name(own.name) for own in rest)
    labels = labels or [own for own in others if names.is_findings_name(own.name) and hold_objects(own.cells)]
    # label_1 and label_2 belong together; label and label_name may say one thing twice.
    if len({names.family(own.name) for own in labels}) == 1:
        return labels
    nested = " If they lie deeper, say --id-path, --objects-path and --label-path instead."
    nested *= any(isinstance(own.cells[0], dict) for own in others)
    no_id = f" Name the images' with --id-column. {ONE_IMAGE_A_FILE}" * (len(others) == len(columns))
    raise file.error(
        f"it is not certain which of its columns hold labels: {names.listed(columns)}. Name them with "
        f"--label-column (which may repeat, or be all). --ignore-column leaves one out.{no_id}{nested}"
    )


def _may_miss_ids(image: Column | None, labels: list[Column], unused: list[Column]) -> bool:
    """Whether a column may tie rows together, where there is no id, or each plain id would have one label."""
    is_single = len(labels) == 1 and not names.is_plural(labels[0].name) and labels[0].repeats()
    is_single = is_single and not any(mark in text for text in labels[0].texts for mark in "\n\t|;[{")
    lacks_ids = image is None or (is_single and names.is_row_id_name(image.name) and not image.repeats())
    ties = (own for own in unused if not own.at or names.may_name_images(own.name))
    return lacks_ids and any(own.repeats() for own in ties)


def _starts_with_ids(file: InputFile, first: Column, rows: Rows, expected: bool | None) -> bool:
    starts = [text.lower() for text in first.texts[: len(rows)]]
    later = {str(cell).strip().lower() for cells in rows for cell in cells[first.at + 1 :]}
    look_like_ids = first.mostly(names.looks_like_id, 0.5)
    if look_like_ids and sum(map(names.looks_like_id, later)) <= 0.8 * len(later):  # the labels are words
        return True
    recur = sum(start in later for start in starts) >= len(rows) / 4
    if all(text.isdecimal() and len(text) < 19 for text in [*starts, *later]):
        # Ids count up, or at least rise. The first codes of shopping baskets are like any of the others.
        ids, codes = list(map(int, starts)), list(map(int, later))
        rise = max(ids) - min(ids) < 1.2 * len(set(ids)) or (len(ids) > 4 and ids == sorted(ids))
        if rise and (not first.repeats() or max(map(len, rows)) == first.at + 2):
            return True
        recur |= bool(codes) and min(codes) <= sorted(ids)[len(ids) // 2] <= max(codes)
    if (look_like_ids or expected) and not recur:
        return True
    if expected is False and (not look_like_ids or (first.repeats() and len(set(map(len, rows))) > 1)):
        return False
    raise file.error(
        f"has no header, and its first column ({starts[0][:40]!r}, …) may hold image ids or labels"
        f"{', since such values also stand in later columns' * recur}. "
        f"Say --id-column {first.at + 1}, or --id-column none if every cell is a label."
    )


def _check_all_are_labels(file: InputFile, labels: list[Column], rows: Rows, image: Column | None) -> None:
    """Refuse columns of scores, sizes, links or flags, which a header would have explained."""
    full = [own for own in labels[: min(map(len, rows), default=0)] if len(own.texts) >= len(rows) > 1]
    numeric = [own for own in full if own.is_numeric]
    suspects = [own for own in full if all(("." if own in numeric else "://") in text for text in own.texts)]
    if len(rows) > 2 and not all(own.mostly(names.looks_like_id) for own in labels if own.texts):
        suspects += numeric * (len(set(map(len, rows))) == 1 or len(numeric) > 1)
    # Labels may all be numbers, but not boxes or flags.
    suspects += numeric * (len(numeric) >= 4 and image is not None and image.repeats(0.1))
    if not file.options.class_names:
        suspects += [own for own in full[1:] if own.holds_answers and len(rows) > 2]
    if first := min(suspects, key=lambda own: own.at, default=None):
        raise file.error(
            f"has no header, and {first} ({first.texts[0][:40]!r}, …) does not look like labels. Add a "
            "header, give the labels' columns with --label-column, or name 0s and 1s with --class-names."
        )
