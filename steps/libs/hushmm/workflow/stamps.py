"""Outputs, each stamped with the key of the call that made it. A stamp with no key means unfinished."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hushmm.base import InputError
from hushmm.io.ownership import STEP_SCRIPT, sign
from hushmm.io.streams import write_text
from hushmm.workflow.calls import looks_like_a_file

STAMP = ".stamp"
Stamp = dict[str, Any]


def _beside(output: Path, suffix: str = STAMP) -> Path:
    return output.with_name(f".{output.name}{suffix}")


def _stamp_file(output: Path) -> Path:
    return output / STAMP if output.is_dir() else _beside(output)


def read_stamp(output: Path) -> Stamp:
    try:
        return json.loads(_stamp_file(output).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}


def _own_entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """What is neither hidden nor the output of another step, in a fixed order."""
    entries = {entry.name: entry for entry in os.scandir(folder)}
    return [
        entry
        for name, entry in sorted(entries.items())
        if not (name.startswith(".") or name == "__pycache__" or f".{name}{STAMP}" in entries)
        and not (entry.is_dir() and os.path.exists(f"{entry.path}/{STAMP}"))
    ]


def _files(entry: os.DirEntry[str]) -> list[str]:
    return [path for inner in _own_entries(entry.path) for path in _files(inner)] if entry.is_dir() else [entry.path]


def _written_at(entry: os.DirEntry[str]) -> int:
    return entry.stat(follow_symlinks=False).st_mtime_ns


def _names_made(stamp: Stamp) -> set[str]:
    return {name.partition("/")[0] for name in stamp["files"]}


def own_files(folder: str | Path, deep: bool = True) -> list[str]:
    """The files below a folder. Of a step's output, those are only the ones that the step wrote."""
    entries = _own_entries(folder)
    if "files" in (stamp := read_stamp(Path(folder))):
        made = _names_made(stamp)
        entries = [entry for entry in entries if entry.name in made]
    return [path for entry in entries if deep or not entry.is_dir() for path in _files(entry)]


def _write(output: Path, stamp: Stamp) -> None:
    write_text(_stamp_file(output), json.dumps(stamp | {"location": str(output.absolute())}, indent=1))


def write_stamp(output: Path, stamp: Stamp) -> None:
    files = ["."] if output.exists() else []
    if output.is_dir():
        _beside(output).unlink(missing_ok=True)
        foreign = read_stamp(output).get("foreign", {})
        entries = (entry for entry in _own_entries(output) if foreign.get(entry.name) != _written_at(entry))
        # One file stands for each subfolder, so that checking stays quick.
        files = [os.path.relpath(path, output) for entry in entries for path in _files(entry)[:1]]
    _write(output, stamp | {"files": files})


def is_made_by(output: Path, key: str) -> bool:
    stamp = read_stamp(output)
    return stamp.get("key") == key and all((output / name).exists() for name in stamp["files"])


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """Wait until no other job has the output: a cluster job of a killed run may still be writing it."""
    output.parent.mkdir(parents=True, exist_ok=True)
    with _beside(output, ".lock").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def require_ours(output: Path) -> None:
    if _stamp_file(output).exists() or (looks_like_a_file(output) and _beside(output).exists()):
        return
    if output.is_file() or (output.is_dir() and own_files(output)):
        raise InputError(f"{output} is or holds a file that run.sh did not make; move it, or choose another output")


def reset(output: Path) -> None:
    """Remove what was last written to an output, and mark it unfinished. What somebody has put there since stays."""
    require_ours(output)
    is_file = not output.is_dir() and (output.exists() or looks_like_a_file(output))
    (output.parent if is_file else output).mkdir(parents=True, exist_ok=True)
    entries = [] if is_file else _own_entries(output)
    stamp = read_stamp(output)
    foreign = stamp.get("foreign", {})
    if "files" in stamp:
        foreign = {entry.name: _written_at(entry) for entry in entries if entry.name not in _names_made(stamp)}
    _write(output, {"foreign": foreign})
    if is_file:
        output.unlink(missing_ok=True)
    for entry in entries:
        if entry.name not in foreign:
            _remove(entry)


def _remove(entry: os.DirEntry[str]) -> None:
    """Links are removed and never followed, and other steps' outputs stay."""
    if not entry.is_dir(follow_symlinks=False):
        return os.unlink(entry.path)
    for inner in _own_entries(entry.path):
        _remove(inner)
    with suppress(OSError):
        os.rmdir(entry.path)


def settle(output: Path, stamp: Stamp) -> None:
    """Point the scp files of an output that was moved or copied at its new place, and stamp it."""
    old = Path(stamp["location"])
    new = output.absolute()
    indexes = list(output.glob("*.scp"))
    if output.is_file():
        old = old.parent
        new = new.parent
        indexes = list(new.glob(f"{output.stem}.scp"))
    for index in indexes:
        write_text(index, index.read_text(encoding="utf-8").replace(f" {old}/", f" {new}/"))
        sign(index, STEP_SCRIPT)
    _write(output, stamp)


def clone(source: Path, folder: Path) -> None:
    """Share a finished folder by hard links. Steps only ever change a file by rename, so each copy is safe."""
    reset(folder)
    for path in own_files(source):
        link = folder / os.path.relpath(path, source)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        try:
            os.link(path, link)
        except OSError:  # not every file system has them
            shutil.copy2(path, link)
    settle(folder, read_stamp(source))
