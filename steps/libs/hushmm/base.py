"""What every part shares: the array type, the user-facing error and option groups."""

import dataclasses
import gc
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    import numpy as np

    Array = np.ndarray[Any, np.dtype[Any]]
else:

    def __getattr__(name: str) -> Any:
        """Array loads numpy only once it is imported. run.sh starts Python for each stage, and needs none."""
        if name != "Array":
            raise AttributeError(name)
        import numpy as np

        return np.ndarray[Any, np.dtype[Any]]


_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # imports make no garbage, and searching for some takes a fifth of a short run


class InputError(ValueError):
    """A fault that the user can mend. Commands print it as one line, with no traceback."""


class NotAudioError(InputError):
    """A file that is no recording at all, as against a damaged one."""


def log(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def blame(place: object) -> Iterator[None]:
    """Put `place` (a file, a key) in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


@contextmanager
def reported(name: str) -> Iterator[None]:
    """A command's whole run. It ends with one line and a non-zero status on any fault that is not a bug."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
        gc.freeze()  # the exit need not search for garbage either
    except (InputError, OSError) as error:
        sys.exit(f"{name}: ERROR: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def option(
    default: Any, doc: str, low: float = -math.inf, high: float = math.inf, choices: tuple[str, ...] = ()
) -> Any:
    """Declare a field of an Options group, with its help text and its allowed values."""
    return dataclasses.field(default=default, metadata={"doc": doc, "range": (low, high), "choices": choices})


def added(default: Any) -> Any:
    """Declare a field of a stored kind that older models lack."""
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata={"added": True})
    return dataclasses.field(default=default, metadata={"added": True})


def flag(field_name: str) -> str:
    return "--" + field_name.rstrip("_").replace("_", "-")  # a Python keyword's field ends in _


def check_option(field: dataclasses.Field[Any], value: Any) -> None:
    low, high = field.metadata["range"]
    choices = field.metadata["choices"]
    if choices and value not in choices:
        raise InputError(f"{flag(field.name)} must be one of {', '.join(choices)}, not '{value}'")
    for number in value if isinstance(value, tuple) else (value,):
        if isinstance(number, int | float) and not (math.isfinite(number) and low <= number <= high):
            raise InputError(f"{flag(field.name)} must be between {low:g} and {high:g}, not {number}")


@dataclasses.dataclass(frozen=True)
class Options:
    """A group of settings. Each field is also a conf option and a command-line flag."""

    DEFAULTS_ONLY: ClassVar[dict[str, object]] = {}  # another program's options, which a conf file may restate

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            check_option(field, getattr(self, field.name))
