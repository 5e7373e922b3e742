"""Declaring a command's flags, and reading their values."""

import argparse
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from reverie.values import ParameterValue
from reverie_server.cli.output import AS_JSON, note

Args = argparse.Namespace


class Flags(argparse.ArgumentParser):
    """What a command is called with. It declares its flags here, and then parses them."""

    add = argparse.ArgumentParser.add_argument

    def __init__(self, prog: str, summary: str = "", arguments: Sequence[str] = (), **more: Any) -> None:
        super().__init__(prog, description=summary, allow_abbrev=False, **more)
        self._arguments = arguments

    def switch(self, flag: str, meaning: str) -> None:
        self.add(flag, action="store_true", help=meaning)

    def repeat(self, flag: str, form: str, meaning: str, read: Callable[[str], Any] = str) -> None:
        """Add a flag that gives a list of values, or None."""
        self.add(flag, action="append", type=read, metavar=form, help=f"{meaning}; may repeat")

    def by_label(self, flag: str, form: str, meaning: str, example: str, read: Callable[[str], Any]) -> None:
        """Add a flag that gives a list of labels, each with a value."""

        def setting(text: str) -> tuple[str, Any]:
            label, _, value = text.rpartition("=")  # a label may hold an equals sign
            with suppress(ValueError):
                if label and value:
                    return label, read(value)
            raise argparse.ArgumentTypeError(f"write it as {form}, such as {example}")

        self.repeat(flag, form, f"{meaning}, as in {example}", setting)
        self.set_defaults(**{flag.removeprefix("--"): []})

    def parse(self) -> Args:
        self.switch("--json", "print one JSON object a line, and nothing else")
        args = self.parse_intermixed_args(self._arguments)
        AS_JSON.set(args.json)
        return args

    def error(self, message: str) -> NoReturn:
        """Leave out the usage, whose dozens of flags would bury the mistake."""
        note(f"{self.prog}: error: {message.removesuffix('.')}. See `{self.prog} --help`.")
        self.exit(2)


def add_discard_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--discard-observed", action="store_true", help="destroy its observed images, and undo its forgetting"
    )


def chosen(args: Args, *names: str) -> dict[str, Any]:
    """Return some flags as a call's options. One that the command lacks is None."""
    return {name: getattr(args, name, None) for name in names}


def corners(text: str) -> tuple[float, ...]:
    xmin, ymin, xmax, ymax = map(float, text.replace(",", " ").split())
    return xmin, ymin, xmax, ymax


def parameter_setting(text: str) -> tuple[str, ParameterValue]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise argparse.ArgumentTypeError("write it as NAME=VALUE, such as threshold=0.3")
    with suppress(ValueError):
        return name, float(value)
    return name, {"true": True, "false": False}.get(value.lower(), value)


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return parse
