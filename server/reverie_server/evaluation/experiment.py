"""What to run: solvers, a sweep, runs and splits. The papers' protocols are presets."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from reverie.errors import InvalidArgument
from reverie.text import quoted
from reverie.values import ParameterValue
from reverie_server.graphs.graph import DEFAULT_SIZE
from reverie_server.service.limits import MAX_SIZE, within
from reverie_server.solvers.registry import avoids_padding, make_solver, solver_class

MAX_RUNS = 10_000
MAX_SPLITS = 100
MAX_SETTINGS = 500
SPLIT_KINDS = ("random", "blocks")
PAPERS_MIN_LABELS = 5
ALL_CUES = 2**31
WAYS = "seeds", "alternatives"  # of getting several scenes for one cue
VARIETY_SCENES = 20  # for each cue, in each way

Parameters = Mapping[str, ParameterValue]


def written(value: ParameterValue) -> str:
    """Return a value as the command line takes it."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Choice:
    """A solver, with any parameters of its own."""

    solver: str
    parameters: Parameters = field(default_factory=dict)


@dataclass(frozen=True)
class Sweep:
    """The values of one parameter, or of "size"."""

    name: str
    values: Sequence[ParameterValue]


@dataclass(frozen=True)
class Setting:
    """One solver at one point of the sweep."""

    series: str  # the solver and its fixed parameters, as --solver takes them
    swept: ParameterValue | None  # None if the sweep does not touch it
    name: str
    solver: str
    parameters: Parameters  # all of them, defaults included
    chosen: tuple[str, ...]  # those that the experiment set
    size: int
    allow_padding: bool = False  # True for the twin that is reported beside a solver which avoids it

    def with_padding(self) -> "Setting":
        series, name = (f"{text} with padding" for text in (self.series, self.name))
        return replace(self, series=series, name=name, allow_padding=True)

    def drawing(self) -> "Setting":
        """Return this setting at temperature 1, if its solver has a temperature that was left open."""
        if "temperature" in self.chosen:
            return self
        try:
            parameters = _complete(self.solver, {**self.parameters, "temperature": 1})
        except InvalidArgument:
            return self
        return replace(self, parameters=parameters, chosen=tuple(sorted((*self.chosen, "temperature"))))


@dataclass(frozen=True)
class Experiment:
    """Everything that decides the results. An experiment that cannot be run cannot be made."""

    solvers: Sequence[Choice] = (Choice("top-n"), Choice("coherencer"), Choice("evidence"))
    parameters: Parameters = field(default_factory=dict)  # for each solver that has them and leaves them open
    sweep: Sweep | None = None
    size: int = DEFAULT_SIZE
    runs: int = 1
    sample: int | None = None  # cues; None is every label
    seed: int = 0
    below_threshold_fails: bool = False
    held_out: Sequence[str] = ("random",)
    splits: int = 5
    preset: str | None = None
    min_labels: int = PAPERS_MIN_LABELS  # images with fewer are left out
    variety: int = 100  # the most cues of a split whose variety is measured

    def __post_init__(self) -> None:
        within("--min-labels", self.min_labels, 1)
        within("--runs", self.runs, 1, MAX_RUNS)
        within("--splits", self.splits, 1, MAX_SPLITS)
        within("--variety", self.variety, 0, ALL_CUES)
        within("--seed", self.seed, 0, 2**53 - MAX_RUNS)
        if self.sample is not None:
            within("--sample", self.sample, 1)
        if len(self.settings) > MAX_SETTINGS:
            raise InvalidArgument(f"The solvers and the sweep make over {MAX_SETTINGS} settings.")

    @cached_property
    def settings(self) -> list[Setting]:
        """Each solver at each of its values, without repeats, and then the twins that allow padding."""
        sweep = self.sweep
        shared = [*self.parameters, *([sweep.name] if sweep and sweep.name != "size" else [])]
        for name in shared:
            if shared.count(name) > 1:
                raise InvalidArgument(f"Give {quoted(name)} to --param or to --sweep, not both.")
            if not any(name in _open_parameters(choice) for choice in self.solvers):
                left = sorted({name for choice in self.solvers for name in _open_parameters(choice)})
                raise InvalidArgument(
                    f"No chosen solver has a parameter {quoted(name)} left to set. "
                    f"They have: {', '.join(left) or 'none'}."
                )
        every = (setting for choice in self.solvers for setting in self._settings_of(choice))
        settings = list({setting.name: setting for setting in every}.values())
        return settings + [setting.with_padding() for setting in settings if avoids_padding(setting.solver)]

    def _settings_of(self, choice: Choice) -> list[Setting]:
        left = _open_parameters(choice)
        given = {**choice.parameters, **{k: v for k, v in self.parameters.items() if k in left}}
        whole = _complete(choice.solver, given)
        own = ",".join(f"{name}={written(whole[name])}" for name in sorted(given))
        series = f"{choice.solver}:{own}" if own else choice.solver
        sweep = self.sweep
        if sweep is None or sweep.name not in ("size", *left):
            return [
                Setting(series, None, series, choice.solver, whole, tuple(sorted(given)), _size(self.size))
            ]
        settings, chosen = [], tuple(sorted({*given, sweep.name} & whole.keys()))
        for value in sweep.values:
            if sweep.name == "size":
                value = size = _size(value)
            else:
                whole, size = _complete(choice.solver, {**given, sweep.name: value}), _size(self.size)
                value = whole[sweep.name]
            name = f"{series} at {sweep.name} {written(value)}"
            settings.append(Setting(series, value, name, choice.solver, whole, chosen, size))
        return settings


PRESETS: dict[str, dict[str, Any]] = {  # the papers' protocols
    "paper1": {
        "solvers": (Choice("coherencer", {"threshold": 0.23}), Choice("thagard")),
        "runs": 100,
        "below_threshold_fails": True,
    },
    "paper2": {
        "solvers": (Choice("coherencer"), Choice("coherence-net")),
        "sweep": Sweep("threshold", tuple(step / 20 for step in range(11))),
        "runs": 5,
    },
}


def from_preset(preset: str, **changes: Any) -> Experiment:
    """Return a paper's protocol. Solvers join the paper's own, and other changes replace its choices."""
    fields: dict[str, Any] = {**PRESETS[preset], "held_out": ()}
    changed = {*changes.get("parameters", ()), *([changes["sweep"].name] if "sweep" in changes else ())}
    if "sweep" in fields and fields["sweep"].name in changed:
        del fields["sweep"]
    own = [
        Choice(choice.solver, {k: v for k, v in choice.parameters.items() if k not in changed})
        for choice in fields["solvers"]
    ]
    return Experiment(**{**fields, **changes, "solvers": (*own, *changes.get("solvers", ()))}, preset=preset)


def departures(experiment: Experiment) -> list[str]:
    """Name what differs from the experiment's preset."""
    if experiment.preset is None:
        return []
    protocol = from_preset(experiment.preset)
    names = "solvers", "parameters", "sweep", "size", "runs", "sample", "below_threshold_fails", "min_labels"
    return [name for name in names if getattr(experiment, name) != getattr(protocol, name)]


def _open_parameters(choice: Choice) -> list[str]:
    declared = dataclasses.fields(solver_class(choice.solver))
    return [field.name for field in declared if field.name not in choice.parameters]


def _complete(solver: str, given: Parameters) -> dict[str, ParameterValue]:
    return dataclasses.asdict(make_solver(solver, given))


def _size(value: ParameterValue) -> int:
    if isinstance(value, bool | str) or not float(value).is_integer():
        raise InvalidArgument(f"size must be a whole number, not {quoted(written(value))}.")
    return within("size", int(value), 2, MAX_SIZE)
