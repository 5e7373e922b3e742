"""How loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other calls run meanwhile.

    Division by zero gives infinity, as in numpy. The copy on disk is renewed only when the kernel's own
    file changes: after editing a loop that other files call, delete their `*.nbi` files, as make does.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder is writable, so each process must compile for itself
        return cast(Function, numba.njit(**_OPTIONS)(function))


def part(function: Function) -> Function:
    """Compile as a part of the kernels that call it. That is quicker, since Python needs no way in."""
    return cast(Function, register_jitable(error_model="numpy")(function))
