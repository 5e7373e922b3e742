"""The one way that loops are compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other calls run meanwhile.

    Division by zero gives infinity, as in numpy. The copy on disk is renewed only when the kernel's own
    file changes: after editing a kernel that other files call, delete their `*.nbi` files, as make does.
    """
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder is writable, so each process must compile for itself
        return cast(Function, numba.njit(**_OPTIONS)(function))
