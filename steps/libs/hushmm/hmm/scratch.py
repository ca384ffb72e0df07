"""Large working arrays that are kept between searches. Touching fresh memory can cost more than the search itself."""

import threading
from typing import Any

import numpy as np

from hushmm.base import Array

_THREAD = threading.local()


def scratch(name: str, rows: int, dtype: Any, *columns: int) -> Array:
    """At least so many rows, with any content. It is this thread's until the name is asked for again."""
    kept = vars(_THREAD)
    if name not in kept or len(kept[name]) < rows:
        kept.pop(name, None)
        kept[name] = np.empty((rows + rows // 2, *columns), dtype)
    return kept[name]


def filled(name: str, rows: int, dtype: Any, value: float) -> Array:
    values = scratch(name, rows, dtype)[:rows]
    values.fill(value)
    return values
