"""A call of `step`: its command, what it reads, and the output that its last argument names."""

import os
import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.streams import is_specifier

_FILE_NAME = re.compile(r".*\.[A-Za-z][A-Za-z0-9]*|.*/[A-Z]+(_dev)?")  # such as words.ctm, or RESULTS


def split_option(word: str) -> tuple[str, str]:
    """`--name=` and the value; or nothing, and the whole word."""
    name, equals, value = word.partition("=")
    return (name + equals, value) if word.startswith("--") and equals else ("", word)


def split_specifier(value: str) -> tuple[str, str]:
    """`ark:` or the like, and what follows."""
    kind, colon, name = value.partition(":")
    return (kind + colon, name) if is_specifier(value) else ("", value)


def looks_like_a_file(path: str | Path) -> bool:
    return bool(_FILE_NAME.fullmatch(str(path)))


@dataclass(frozen=True)
class Call:
    command: tuple[str, ...]
    runner_options: tuple[str, ...] = ()  # such as --mem 4G

    @classmethod
    def parse(cls, words: list[str]) -> "Call":
        start = 0
        while start < len(words) and words[start].startswith("--"):
            start += 1 if "=" in words[start] else 2
        if start >= len(words):
            raise InputError(f"step needs a script to run, and got: step {shlex.join(words)}")
        return cls(tuple(words[start:]), tuple(words[:start]))

    def __str__(self) -> str:
        return shlex.join(self.command)

    @property
    def script(self) -> str:
        return self.command[0]

    @cached_property
    def outputs(self) -> list[Path]:
        """The last argument, if that is a path. `ark,scp:` names two files."""
        kind, name = split_specifier(split_option(self.command[-1])[1])
        if len(self.command) == 1 or name.startswith("|") or not ("/" in name or looks_like_a_file(name)):
            return []
        return [Path(part) for part in (name.split(",") if "scp" in kind else [name])]

    @property
    def arguments(self) -> tuple[str, ...]:
        """All but the script and the output."""
        return self.command[1:-1] if self.outputs else self.command[1:]

    @cached_property
    def mentioned(self) -> list[str]:
        """Whatever in the arguments could be a path, also inside a pipe."""
        values = [split_specifier(split_option(word)[1])[1] for word in self.arguments]
        words = [word for value in values for word in (value.split() if value.endswith("|") else [value])]
        return [os.path.normpath(split_specifier(word)[1]) for word in words if "/" in word or "." in word]
