"""Experiment folders, each stamped with a digest of what made it. No digest means unfinished."""

import fcntl
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hushmm.base import InputError
from hushmm.io.media.formats import FORMATS
from hushmm.io.ownership import named_paths
from hushmm.io.streams import write_text
from hushmm.io.tables import read_mapping
from hushmm.io.validation import table_paths

STAMP, _LOCK = ".stamp", ".lock"


def read_stamp(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / STAMP).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}


def write_stamp(folder: Path, stamp: dict[str, Any]) -> None:
    write_text(folder / STAMP, json.dumps(stamp | {"location": str(folder.absolute())}, indent=1))


def forget(folder: Path) -> None:
    """Mark a folder unfinished."""
    if (folder / STAMP).exists():
        (folder / STAMP).write_bytes(b"")


def _contents(folder: Path) -> list[Path]:
    """What belongs to this folder's own step, and not to the steps whose folders it holds."""
    return [
        path for path in folder.iterdir() if not path.name.endswith((STAMP, _LOCK)) and not (path / STAMP).is_file()
    ]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other job has the folder. The lock lies beside it, so that emptying it does no harm."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}{_LOCK}").open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def reset(folder: Path) -> None:
    """Empty a folder of ours and mark it unfinished. Somebody else's files are never removed."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / STAMP).exists() and any(not path.is_dir() or any(path.iterdir()) for path in _contents(folder)):
        raise InputError(f"{folder} holds files that run.sh did not make; move them, or rename the recipe")
    (folder / STAMP).write_bytes(b"")
    for path in _contents(folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def settle(folder: Path, stamp: dict[str, Any]) -> None:
    """Point the scp files of a folder that was moved or copied at its new place, and stamp it."""
    for index in folder.glob("*.scp"):
        text = index.read_text(encoding="utf-8")
        write_text(index, text.replace(f" {stamp['location']}/", f" {folder.absolute()}/"))
    write_stamp(folder, stamp)


def clone(source: Path, folder: Path) -> None:
    """Share a finished folder by hard links. Files only ever change by rename, so each copy is safe."""
    reset(folder)
    for path in _contents(source):
        if path.is_dir():
            shutil.copytree(path, folder / path.name, copy_function=os.link)
        else:
            os.link(path, folder / path.name)
    settle(folder, read_stamp(source))


def fingerprint(path: Path) -> str:
    """A digest of outside input: small text by content, and audio and other bulk by size and time."""
    digest = hashlib.sha256()
    if (path / "wav.scp").is_file():
        files = table_paths(path)
        for entry in read_mapping(path / "wav.scp").values():
            files += [Path(name) for name in sorted(named_paths(entry)) if os.path.isfile(name)]
    else:
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
    for file in files:
        status = file.stat()
        if stat.S_ISREG(status.st_mode):
            bulk = file.suffix.lower() in FORMATS or status.st_size > 1 << 24
            digest.update(file.name.encode())
            digest.update(f"{status.st_size} {status.st_mtime_ns}".encode() if bulk else file.read_bytes())
    return digest.hexdigest()
