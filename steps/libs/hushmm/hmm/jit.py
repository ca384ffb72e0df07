"""Compile loops with numba, but only once there is enough work to repay its start-up."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

_INTERPRETED_STEPS = 20_000  # a few ms in the interpreter, against half a second to load numba


class Kernel:
    """A function that runs interpreted until the calls so far add up to real work."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._compiled: Callable[..., Any] | None = None
        self._steps = 0

    def __call__(self, steps: int, *arguments: Any) -> Any:
        """`steps` is about how many times the innermost loop runs."""
        self._steps += steps
        if self._steps < _INTERPRETED_STEPS:
            with np.errstate(all="ignore"):
                return self._function(*arguments)
        if self._compiled is None:
            import numba

            compiled = partial(numba.njit, self._function, nogil=True, error_model="numpy")
            try:
                self._compiled = compiled(cache=True)
                return self._compiled(*arguments)
            except (RuntimeError, OSError):  # there is nowhere to keep the code, or no room
                self._compiled = compiled()
        return self._compiled(*arguments)
