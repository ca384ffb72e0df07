"""Which files a command may replace: its own earlier outputs, and never its inputs.

An output is signed in the digits of its modification time below the millisecond. That needs no file beside it and
no extended attributes, and any edit, copy or rename takes the signature away. Where the file system keeps no such
digits, a hidden file holds the signature.
"""

import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hushmm.base import InputError

STANDARD_INPUT = Path("/dev/stdin")  # which is a file when the shell redirects one
STEP_SCRIPT = "a step script"  # a writer
_MILLISECOND = 1_000_000  # in ns
_WORDS = re.compile(r"""(?<=")[^"]+(?=")|(?<=')[^']+(?=')|(?:\\.|[^\s<>|;=()"'])+""")


def _signature(path: Path, writer: str) -> int:
    status = path.stat()
    text = f"{writer} {path.name} {status.st_size} {status.st_mtime_ns // _MILLISECOND}"
    return zlib.crc32(os.fsencode(text)) % (_MILLISECOND - 1) + 1


def _note(path: Path) -> Path:
    return path.with_name(f".{zlib.crc32(os.fsencode(path.name)):08x}.hushmm")


def sign(path: Path, writer: str) -> None:
    if (path := path.resolve()).is_file():
        status = path.stat()
        signature = _signature(path, writer)
        with suppress(PermissionError):
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns // _MILLISECOND * _MILLISECOND + signature))
        if not is_signed(path, writer):
            _note(path).write_text(str(_signature(path, writer)))


def is_signed(path: Path, writer: str) -> bool:
    path = path.resolve()
    signature = _signature(path, writer)
    note = _note(path)
    return path.stat().st_mtime_ns % _MILLISECOND == signature or (
        note.is_file() and note.read_text() == str(signature)
    )


def named_paths(entry: str | Path) -> set[str]:
    """The files that a wav.scp entry may read. Of a command, that is each word as the shell would expand it."""
    if isinstance(entry, Path) or not entry.rstrip().endswith("|"):
        return {str(entry), re.sub(r":\d+$", "", str(entry))}
    import glob

    words = {
        re.sub(r"\\(.)", r"\1", word) for word in _WORDS.findall(entry) + _WORDS.findall(re.sub("[\"']", "", entry))
    }
    words = {os.path.expanduser(os.path.expandvars(word)) for word in words}
    return words | {path for word in words if glob.has_magic(word) for path in glob.glob(word)}


def _identity(path: str | Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def check_outputs(
    outputs: Iterable[str | Path],
    inputs: Iterable[str | Path],
    writer: str,
    overwrite: bool,
    advice: str = "pass --overwrite",
) -> None:
    """Call this before any work. `inputs` are paths or wav.scp entries."""
    if not (existing := [Path(path) for path in outputs if path != "-" and os.path.isfile(path)]):
        return
    found = set()
    unplaced = set()
    for entry in inputs:
        for name in named_paths(entry):
            if os.path.isfile(name):
                found.add(_identity(name))
            elif str(entry).rstrip().endswith("|"):  # it may lie wherever the command looks
                unplaced.add(os.path.basename(name))
    for path in existing:
        if _identity(path) in found or path.name in unplaced:
            raise InputError(f"{path} is an input, and would be overwritten; choose another output")
    for path in existing:
        if not overwrite and path.stat().st_size and not is_signed(path, writer):
            raise InputError(f"{path} exists, and {writer} did not write it; choose another output, or {advice}")
