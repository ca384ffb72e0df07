"""Outputs, each stamped with the key of the call that made it. An empty stamp means unfinished."""

import fcntl
import json
import os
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


def own_files(folder: str | Path, deep: bool = True) -> Iterator[str]:
    """The files below a folder that are neither hidden nor the output of another step, in a fixed order."""
    entries = {entry.name: entry for entry in os.scandir(folder)}
    for name in sorted(entries):
        if name.startswith(".") or name == "__pycache__" or f".{name}{STAMP}" in entries:
            continue
        if not entries[name].is_dir():
            yield entries[name].path
        elif deep and not os.path.exists(os.path.join(entries[name].path, STAMP)):
            yield from own_files(entries[name].path)


def write_stamp(output: Path, stamp: Stamp) -> None:
    if output.is_dir():
        _beside(output).unlink(missing_ok=True)
        # One file stands for each subfolder, so that checking stays quick.
        names = [os.path.relpath(path, output) for path in own_files(output)]
        files = list({name.partition("/")[0]: name for name in names}.values())
    else:
        files = ["."] if output.exists() else []
    write_text(_stamp_file(output), json.dumps(stamp | {"location": str(output.absolute()), "files": files}, indent=1))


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
    if output.is_file() or (output.is_dir() and any(own_files(output))):
        raise InputError(f"{output} is or holds a file that run.sh did not make; move it, or choose another output")


def _empty(folder: Path) -> None:
    """Links are removed and never followed, and other steps' outputs stay."""
    for path in folder.iterdir():
        if path.name.endswith((STAMP, ".lock")) or _stamp_file(path).exists():
            continue
        if path.is_dir() and not path.is_symlink():
            _empty(path)
            with suppress(OSError):
                path.rmdir()
        else:
            path.unlink()


def reset(output: Path) -> None:
    """Empty an output of ours and mark it unfinished. Unless it is named like a file, it is then a folder."""
    require_ours(output)
    is_file = output.is_file() or looks_like_a_file(output)
    (output.parent if is_file else output).mkdir(parents=True, exist_ok=True)
    _stamp_file(output).write_bytes(b"")
    if output.is_dir():
        _empty(output)
    else:
        output.unlink(missing_ok=True)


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
    write_stamp(output, stamp)


def clone(source: Path, folder: Path) -> None:
    """Share a finished folder by hard links. Steps only ever change a file by rename, so each copy is safe."""
    reset(folder)
    for path in own_files(source):
        link = folder / os.path.relpath(path, source)
        link.parent.mkdir(parents=True, exist_ok=True)
        os.link(path, link)
    settle(folder, read_stamp(source))
