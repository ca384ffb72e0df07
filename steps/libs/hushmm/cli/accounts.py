"""Telling the user how a run goes: progress through a long recording, and the fate of every file of a batch."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from hushmm.base import Array, InputError, log
from hushmm.io.media.folders import Listing
from hushmm.io.media.sound import Sound

_FIRST_SECONDS = 2
_PERIOD_SECONDS = 5


class Pacer:
    """Says when it is time for another line of progress."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _FIRST_SECONDS

    def __call__(self) -> bool:
        if time.monotonic() < self._due:
            return False
        self._due = time.monotonic() + _PERIOD_SECONDS
        return True


def _clock(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def with_progress(sound: Sound, name: object) -> Iterator[Array]:
    is_due = Pacer()
    count = 0
    for block in sound.blocks:
        yield block
        count += len(block)
        if is_due():
            known = sound.expected and sound.expected >= count
            whole = (
                f" of {_clock(sound.expected // sound.rate)} ({100 * count // sound.expected}%)"
                if known and sound.expected
                else ""
            )
            log(f"{name}: {_clock(count // sound.rate)}{whole}")


@dataclass
class Account:
    done: int = 0
    failures: list[str] = field(default_factory=list)
    passed_over: int = 0
    _is_due: Pacer = field(default_factory=Pacer)

    def add_listing(self, listing: Listing) -> None:
        self.failures += listing.failures
        self.passed_over += len(listing.others) + len(listing.hidden)
        for reason, paths in (("not audio", listing.others), ("hidden, so passed over", listing.hidden)):
            for path in paths:
                log(f"{path}: {reason}")

    def add(self, failure: str = "") -> None:
        if failure:
            self.failures.append(failure)
        else:
            self.done += 1
        if self._is_due():
            log(f"{self.done} done, {len(self.failures)} failed so far")

    def close(self) -> None:
        total = self.done + len(self.failures)
        if total + self.passed_over > 1:
            log(f"{self.done} done, {len(self.failures)} failed, {self.passed_over} not audio or hidden")
        if self.failures:
            heading = [f"{len(self.failures)} of {total} files failed; the others are done:"] if total > 1 else []
            raise InputError("\n  ".join(heading + self.failures))
