"""What the results of all calls share."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, ClassVar, Self, TypeVar

from reverie.messages import read

Item = TypeVar("Item")

_BRIEF_CHARACTERS = 400


class Result:
    """A frozen dataclass that prints its long collections briefly."""

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def from_message(cls, message: Any, /) -> Self:
        return read(cls, message)

    def __repr__(self) -> str:
        shown = (f"{name}={_brief(value)}" for name, value in self.to_dict().items())
        return f"{type(self).__name__}({', '.join(shown)})"

    def to_dict(self) -> dict[str, Any]:
        """Return the fields by name: a row for a table."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


class Listing(Result, Sequence[Item]):
    """A result that is also the sequence of its items."""

    @abstractmethod
    def _items(self) -> Sequence[Item]: ...

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items())

    def __len__(self) -> int:
        return len(self._items())

    def __getitem__(self, at: Any) -> Any:
        return self._items()[at]


def _brief(value: Any) -> str:
    if isinstance(value, Mapping):
        parts, shape = (f"{key!r}: {_brief(item)}" for key, item in value.items()), "{%s}"
    elif type(value) is tuple:
        parts, shape = (_brief(item) for item in value), "(%s,)" if len(value) == 1 else "(%s)"
    else:
        return repr(value)
    shown: list[str] = []
    for part in parts:
        if sum(map(len, shown)) > _BRIEF_CHARACTERS:
            shown.append(f"… {len(value) - len(shown):,} more")
            break
        shown.append(part)
    return shape % ", ".join(shown)
