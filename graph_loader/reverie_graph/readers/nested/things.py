"""The labelled things in a list or an object of no known form, found by the names of keys."""

import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from reverie_graph.readers import names
from reverie_graph.readers.boxes.box_names import is_shape_name
from reverie_graph.readers.boxes.shapes import Thing, Traits, box_round, traits_of
from reverie_graph.readers.nested.paths import format_fitting, quoted
from reverie_graph.readers.values import UNREADABLE, BadValue, amount, text_of

_DEEPEST_IMAGES = 3  # levels
_VIA_DEFAULT = "not_defined"  # the name that VIA's sample project gives every region
_SURE_KEY = re.compile(r"name|choices|(rectangle|polygon|ellipse|brush|keypoint|vector|bitmask)labels")
_LIKELY_KEY = re.compile(r"(class|category|label)(id|index|title)|cls|detections|predictions")


class UnclearLabel(BadValue):
    """An object has several keys that may hold its label, or none, or one that may say that it is absent."""

    def __init__(self, keys: Sequence[str], denial: str | None = None) -> None:
        super().__init__(f"it is not certain which key holds the label: {names.listed(keys)}")
        self._label, self._denial = keys[0] if denial else "KEY", denial

    def advised(self, objects: str, within: str = "") -> str:
        """Return the whole message, given the path of the objects, and of this one within each of them."""
        label = f"--label-path {shlex.quote(within + quoted(self._label))}"
        if not self._denial:
            return f"{self}. Name it with {objects and f'--objects-path {shlex.quote(objects)} '}{label}."
        objects = objects or "LIST"
        present = f'{objects}[?!contains(`[false, 0, "no"]`, {within}{quoted(self._denial)})]'
        return (
            f"an object's {self._denial[:40]!r} says no. If that means that its label is absent, say "
            f"--objects-path {shlex.quote(present)} {label}. If not, say --objects-path "
            f"{shlex.quote(objects)} {label}."
        )


def things_in(value: Any, shapes: Any = None, traits: Traits | None = None) -> Iterator[Thing]:
    """Yield what a value holds. `shapes` is one shape for it all, or a list beside a list of labels."""
    traits = traits or {}
    if isinstance(value, dict):
        things = _of_tally(value, shapes) if _is_tally(value) else _of_object(value, shapes)
        yield from ((labels, shape, traits | own) for labels, shape, own in things)
        return
    if not isinstance(value, list):
        yield from (([text_of(value)], own, traits) for own in (shapes if _are_boxes(shapes) else [shapes]))
        return
    if not (_are_boxes(shapes) or (_are_lists(shapes) and len(shapes) == len(value))):
        shapes = [shapes] * len(value)
    elif len(shapes) != len(value):  # there is no telling which label has which box
        shapes = [list(UNREADABLE)] * len(value)
    for at, (item, shape) in enumerate(zip(value, shapes, strict=True)):
        own = traits and {
            trait: said[at] if isinstance(said, list) and len(said) == len(value) else said
            for trait, said in traits.items()
        }
        if isinstance(item, dict):
            yield from ((labels, drawn, own | more) for labels, drawn, more in _of_object(item, shape))
        elif is_scored(item):
            yield item[:1], shape, own | {"present": item[1], "score": item[1]}
        else:
            yield [text_of(item)], shape, own


def is_scored(item: Any) -> bool:
    """Whether this is a label and its score."""
    return isinstance(item, list) and list(map(type, item)) in ([str, float], [str, int])


def path_of_images(record: object) -> str | None:
    """Return where the images are if a file's only record is a whole data set, or "" if it is in columns."""
    if not isinstance(record, dict) or any(map(names.is_picture_name, record.values())):
        return None
    parts = {key: value for key, value in record.items() if not names.may_name_labels(key)}
    for _ in range(_DEEPEST_IMAGES):
        for path, part in parts.items():
            members = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
            if sum(map(_may_be_image, islice(members, 100))) > 1:
                return f"{path}.*" if isinstance(part, dict) else str(path)
        objects = {path: part for path, part in parts.items() if isinstance(part, dict)}
        parts = {f"{path}.{key}": own for path, part in objects.items() for key, own in part.items()}
    are_columns = all(isinstance(value, list | dict) for value in record.values())
    return "" if are_columns and ("data" in record or any(map(names.is_id_name, record))) else None


def _may_be_image(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else ()
    return bool(format_fitting([value])) or any(
        names.is_picture_name(part) or (isinstance(part, list) and not (part and _are_numbers(part)))
        for part in parts
    )


class _Roles(NamedTuple):
    sure: list[str]  # keys that hold labels
    likely: list[str]  # keys that may, where there is none of those
    shape: str | None
    presence: list[str]
    others: list[str]  # keys that may say no to the label


@lru_cache(256)
def _roles(keys: tuple[str, ...]) -> _Roles:
    return _Roles(
        [key for key in keys if names.is_label_name(key) or _SURE_KEY.fullmatch(names.key(key))],
        [key for key in keys if names.is_likely_label_name(key) or _LIKELY_KEY.fullmatch(names.key(key))],
        next((key for key in keys if is_shape_name(key) or key.lower() == "instances"), None),
        list(filter(names.is_presence_name, keys)),
        [key for key in keys if not (names.is_trait_name(key) or names.is_detail_name(key))],
    )


def _is_tally(value: dict[str, Any]) -> bool:
    """Whether the keys are the labels, each with its count, its score, a yes or no, or its boxes."""
    roles = _roles(tuple(value))
    if (roles.sure or roles.likely) and (roles.shape or roles.presence or _is_one_label(value)):
        return False
    return all(
        _amount(own) is not None or own == [] or _are_boxes([own]) or _are_boxes(own)
        for own in value.values()
    )


def _is_one_label(value: dict[str, Any]) -> bool:
    """Whether the only key holds a list or a text, as {"class": "3"} does, and so is no label itself."""
    return len(value) == 1 and isinstance(next(iter(value.values())), list | str)


def _of_tally(tally: dict[str, Any], shape: Any) -> Iterator[Thing]:
    for label, own in tally.items():
        if isinstance(own, list | dict):
            yield from things_in(label, own) if own else ()
        elif (amount(own) or 0) > 0:
            yield [label], shape, {"score": own}


def _of_object(thing: dict[str, Any], shape: Any) -> Iterator[Thing]:
    roles = _roles(tuple(thing))
    if any(
        thing[key] not in (None, "", "-") and _amount(thing[key], otherwise=1) <= 0 for key in roles.presence
    ):
        return
    if any(thing[key] in (True, "yes") and names.is_absence_name(key) for key in roles.others):
        return
    if not (roles.sure or roles.likely):
        if _is_tally(thing):
            yield from _of_tally(thing, shape)
        elif all(map(_is_verdict, thing.values())):
            yield from things_in([{"label": label} | own for label, own in thing.items()], shape)
        elif len(thing) == 1:
            yield from things_in(next(iter(thing.values())), shape)
        else:
            raise UnclearLabel(list(thing))
        return
    given = [
        [key for key in keys if thing[key] not in (None, "", [], {})] for keys in (roles.sure, roles.likely)
    ]
    # Words come before class numbers, whatever their keys.
    worded = [[key for key in keys if not _are_numbers(thing[key])] for keys in given]
    if keys := next(filter(None, worded + given), None):
        label = thing[keys[0]]
        if names.key(keys[0]) == "name":  # it may name this one object, and another key its class
            kinds = ["type"] * (label == _VIA_DEFAULT or names.looks_like_id(label))
            keys = keys + [key for key in worded[1] + kinds if isinstance(thing.get(key), str)]
        if any(thing[key] != label for key in keys):
            raise UnclearLabel(keys)
        if not (roles.shape or roles.presence or shape) and (denial := _denial(thing, roles, keys)):
            if not names.is_answer_name(denial):
                raise UnclearLabel(keys, denial)
            return
        beside: Any = thing[roles.shape] if roles.shape else None
        # Boxes for the one label, or a shape for each of several, but not an outline's points.
        if _are_boxes(beside) or (
            isinstance(label, list) and _are_lists(beside) and len(beside[0] or ()) != 2
        ):
            shape = shape or beside
        yield from things_in(label, shape or (None if _are_lists(label) else thing), traits_of(thing))


def _is_verdict(value: Any) -> bool:
    """Whether an object only says how sure it is, or where, of the label that is its key."""
    if not isinstance(value, dict) or any(
        isinstance(own, str) and amount(own) is None for own in value.values()
    ):
        return False
    roles = _roles(tuple(value))
    return bool(roles.presence or roles.shape) and not (roles.sure or roles.likely)


def _denial(thing: dict[str, Any], roles: _Roles, labels: list[str]) -> str | None:
    """Return a key that may say that the object is absent. Among many keys, a 0 is likelier a number."""
    for key in roles.others:
        says_no = thing[key] is False or thing[key] == "no" or (thing[key] == 0 and len(thing) == 2)
        if says_no and key not in labels and not names.is_absence_name(key) and box_round(thing) is None:
            return key
    return None


def _amount(value: Any, otherwise: Any = None) -> Any:
    found = None if isinstance(value, list | dict) else amount(value)
    return otherwise if found is None else found


def _are_numbers(value: Any) -> bool:
    return all(isinstance(item, int | float) for item in (value if isinstance(value, list) else [value]))


def _are_lists(value: Any) -> bool:
    """Whether this is a list of lists or objects."""
    return (
        bool(value)
        and isinstance(value, list)
        and all(isinstance(item, list | dict | None) for item in value)
    )


def _are_boxes(value: Any) -> bool:
    """Whether this is a list of boxes, which a list of an outline's points is not."""
    return (
        _are_lists(value)
        and all(
            box_round(item) if isinstance(item, dict) else item and len(item) == 4 and _are_numbers(item)
            for item in value
        )
        and not any(isinstance(item, dict) and any(_roles(tuple(item))[:2]) for item in value)
    )
