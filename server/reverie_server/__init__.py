"""The Reverie service. `Engine` offers its calls in process."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reverie_server.engine import Engine

__all__ = ["Engine"]


def __getattr__(name: str) -> object:
    # The command line lives in this package, and most commands must not pay for importing numba.
    if name == "Engine":
        from reverie_server.engine import Engine

        return Engine
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
