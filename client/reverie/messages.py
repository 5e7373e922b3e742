"""Response messages to results. A result's field is read from the message's field of the same name."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from operator import attrgetter
from types import NoneType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from reverie.values import ParameterValue, read_value

Kind = TypeVar("Kind")
Reader = Callable[[Any], Any]


def read(kind: Callable[..., Kind], message: Any, /, **given: object) -> Kind:
    """Make a dataclass or a named tuple. `given` has the fields that the message holds in another form."""
    return kind(*[given[name] if name in given else field(message) for name, field in _fields(kind)])


def square(cells: Sequence[float], size: int) -> tuple[tuple[float, ...], ...]:
    """Return the rows of a matrix that came as one list."""
    return tuple(tuple(cells[row * size : (row + 1) * size]) for row in range(size))


@cache
def _fields(kind: Any) -> list[tuple[str, Reader]]:
    types = get_type_hints(kind)
    return [(name, _field(name, types[name])) for name in kind.__match_args__]


def _field(name: str, kind: Any) -> Reader:
    if NoneType in get_args(kind):
        present = _field(name, get_args(kind)[0])
        return lambda message: present(message) if message.HasField(name) else None
    if kind in (bool, int, float, str):
        return attrgetter(name)
    convert = _converter(kind)
    return lambda message: convert(getattr(message, name))


def _converter(kind: Any) -> Reader:
    if kind == ParameterValue:
        return read_value
    if kind == tuple[tuple[str, ...], ...]:
        return lambda lists: tuple(tuple(each.labels) for each in lists[:])
    if get_origin(kind) is tuple:
        item = _converter(get_args(kind)[0])
        return lambda items: tuple(map(item, items[:]))  # a slice is several times quicker to iterate over
    if get_origin(kind) is dict:
        return partial(_dictionary, _converter(get_args(kind)[1]))
    own: Reader = getattr(kind, "from_message", partial(read, kind))
    return kind if kind in (int, float, str) else own


def _dictionary(item: Reader, entries: Any) -> dict[str, Any]:
    """Read a map, which has no order on the wire, or a list of weighted labels, which has."""
    if isinstance(entries, Mapping):
        return {key: item(entries[key]) for key in sorted(entries)}
    return {each.label: each.weight for each in entries}
