"""Solvers by name, ours and other packages', and the checking of their parameters."""

import dataclasses
import math
from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import cast

from reverie.errors import FailedPrecondition, InvalidArgument
from reverie.text import quoted
from reverie.values import ParameterValue
from reverie_server.solvers.base import Solver

DEFAULT_SOLVER = "evidence"
ENTRY_POINT_GROUP = "reverie.solvers"

_BUILT_IN = {
    "top-n": "top_n:TopN",
    "random": "random:Random",
    "coherencer": "coherencer:Coherencer",
    "thagard": "thagard:Thagard",
    "coherence-net": "coherence_net:CoherenceNet",
    "evidence": "evidence:Evidence",
}
_KINDS = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}


@cache
def _entries() -> dict[str, EntryPoint]:
    entries = {
        name: EntryPoint(name, f"{__package__}.{target}", ENTRY_POINT_GROUP)
        for name, target in _BUILT_IN.items()
    }
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        entries.setdefault(entry.name, entry)  # no package may pass its solver off as a paper's
    return entries


def avoids_padding(name: str) -> bool:
    """Only Reverie's own solver does. The papers' stay as published, and other packages' as written."""
    return (name or DEFAULT_SOLVER) == "evidence"


def solver_names() -> list[str]:
    return list(_entries())


@cache
def solver_class(name: str) -> type[Solver]:
    if name not in _entries():
        message = f"Unknown solver {quoted(name)}. Choose from: {', '.join(_entries())}."
        raise InvalidArgument(message, "solver", _entries())
    try:
        loaded = _entries()[name].load()
        if any(type(field.default) not in _KINDS for field in dataclasses.fields(loaded)):
            raise TypeError("each field needs a bool, int, float or str default")
    except Exception as error:  # another package's fault must not take the rest down
        raise FailedPrecondition(f"The solver {quoted(name)} cannot be loaded: {error}", "solver") from error
    return cast(type[Solver], loaded)


def make_solver(name: str, parameters: Mapping[str, ParameterValue] | None = None) -> Solver:
    """Return the named solver, refusing a parameter that it lacks or that is out of bounds."""
    kind = solver_class(name)
    declared = {field.name: field for field in dataclasses.fields(kind)}
    checked = {}
    for key, value in (parameters or {}).items():
        if key not in declared:
            message = f"{name} has no parameter {quoted(key)}. It has: {', '.join(declared) or 'none'}."
            raise InvalidArgument(message, key[:100], declared)
        checked[key] = _checked(declared[key], value)
    try:
        return kind(**checked)
    except ValueError as error:
        raise InvalidArgument(str(error), "parameters") from None


def _checked(field: "dataclasses.Field[ParameterValue]", value: ParameterValue) -> ParameterValue:
    kind = type(cast(ParameterValue, field.default))
    if kind is str and isinstance(value, str):
        return value
    if kind is bool and value in (0, 1):
        return bool(value)
    low, high = field.metadata.get("minimum"), field.metadata.get("maximum")
    if (
        kind in (int, float)
        and not isinstance(value, bool | str)
        and math.isfinite(value)
        and (kind is float or value == int(value))
        and (low is None or value >= low)
        and (high is None or value <= high)
    ):
        return kind(value)
    bounds = " and".join(
        f" {word} {at}" for word, at in (("at least", low), ("at most", high)) if at is not None
    )
    wanted = _KINDS[kind] + ("," + bounds if bounds else "")
    raise InvalidArgument(f"{field.name} must be {wanted}, not {quoted(str(value))}.", field.name)
