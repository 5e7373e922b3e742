"""Evaluating paths, and recognising a form by its signature."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import jmespath
from jmespath import functions
from jmespath.exceptions import JMESPathError

from reverie_graph.errors import CorpusError
from reverie_graph.readers.nested.forms import FORMS, JsonForm

Getter = Callable[[Any], Any]

_KEY = re.compile(r"[A-Za-z_]\w*")


class _Functions(functions.Functions):
    @functions.signature({"types": ["object"]}, {"types": ["string"]})
    def _func_named(self, value: dict[str, Any], pattern: str) -> list[Any]:
        return [own for key, own in value.items() if re.fullmatch(pattern, key)]


_OPTIONS = jmespath.Options(custom_functions=_Functions())


@cache
def getter(path: str) -> Getter:
    """Return what follows a JMESPath. Plain keys, which most paths are, take a far quicker way."""
    if path in ("", "@"):
        return lambda value: value
    keys = path.split(" || ")
    if not all(map(_KEY.fullmatch, keys)):
        try:
            return partial(jmespath.compile(path).search, options=_OPTIONS)
        except (JMESPathError, RecursionError) as error:
            raise CorpusError(
                f'{path!r:.80} is not a JMESPath, such as objects[].name or "a key".name.'
            ) from error

    def first_given(value: Any) -> Any:
        if isinstance(value, dict):
            for key in keys:
                if (found := value.get(key)) or found == 0:
                    return found
        return None

    return first_given


def quoted(key: str) -> str:
    """Return the path to a key."""
    return key if key.isascii() and _KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)


def format_fitting(first_records: list[Any]) -> str | None:
    return next(
        (name for name, forms in FORMS.items() if any(fits(own, first_records) for own in forms)), None
    )


def fits(form: JsonForm, first_records: list[Any]) -> bool:
    for record in first_records if form.signature else ():
        with suppress(JMESPathError, TypeError, RecursionError):
            if isinstance(record, dict) and getter(form.signature)(record):
                return True
    return False
