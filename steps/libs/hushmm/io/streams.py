"""Kaldi's extended filenames: files, `-` and pipes. A failed pipe is an error; files appear by rename."""

import gzip
import os
import re
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from hushmm.base import InputError
from hushmm.parallel import UNFINISHED

_CHUNK_BYTES = 1 << 24
_BLANKS = re.compile(r"[ \t]+")


@contextmanager
def os_errors(what: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{what}: {error.strerror or error}") from None


def is_specifier(text: str) -> bool:
    return bool(re.match(r"([a-z]+,)*(ark|scp)(,[a-z]+)*:", text))


def has_offset(name: str | Path) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r".*:\d{1,18}", name))


@contextmanager
def _pipe(command: str, writing: bool) -> Iterator[IO[bytes]]:
    import subprocess

    process = subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command],
        stdin=subprocess.PIPE if writing else None,
        stdout=None if writing else subprocess.PIPE,
    )
    stream = cast(IO[bytes], process.stdin or process.stdout)
    try:
        yield stream
        stream.close()
    except BrokenPipeError:
        raise InputError(f"the command '{command}' stopped reading, with status {process.wait()}") from None
    except InputError:
        # Bad or missing output is the command's fault if it failed, unless that was for losing its reader.
        if writing or stream.read(1) or not process.wait():
            raise
    finally:
        with suppress(BrokenPipeError):
            stream.close()
        process.wait()
    if process.returncode:
        raise InputError(f"the command '{command}' failed with status {process.returncode}")


@contextmanager
def open_input(name: str | Path) -> Iterator[IO[bytes]]:
    """A Path is always a plain file. A string may also be `-`, `command |` or `file:offset`."""
    offset = 0
    if isinstance(name, str):
        if name == "-":
            yield sys.stdin.buffer
            return
        if name.rstrip().endswith("|"):
            with _pipe(name.rstrip()[:-1].strip(), writing=False) as stream:
                yield stream
            return
        if has_offset(name):
            name, _, digits = name.rpartition(":")
            offset = int(digits)
    try:
        with (gzip.open if str(name).endswith(".gz") else open)(name, "rb") as file:
            if offset:
                file.seek(offset)
            yield cast(IO[bytes], file)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None
    except (EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {error}") from None


def _temporary_name(path: Path, process: int) -> Path:
    return path.with_name(f".{process}.{path.name[-40:]}.part")


def remove_unfinished(targets: Iterable[Path]) -> None:
    """What killed processes had written of these files."""
    targets = {target.resolve() for target in targets}
    endings = {(target.parent, _temporary_name(target, 0).name.removeprefix(".0")) for target in targets}
    for folder in {target.parent for target in targets}:
        for path in folder.glob(".*.part"):
            if (folder, path.name[1:].lstrip("0123456789")) in endings:
                path.unlink(missing_ok=True)


@contextmanager
def published(path: Path) -> Iterator[Path]:
    """A temporary name to write to. It becomes `path` only if the block ends well."""
    if path.exists() and not path.is_file():  # such as /dev/null, which a rename would replace
        with os_errors(f"cannot write {path}"):
            yield path
        return
    real = path.resolve()
    UNFINISHED.add(temporary := _temporary_name(real, os.getpid()))
    try:
        with os_errors(f"cannot write {path}"):
            real.parent.mkdir(parents=True, exist_ok=True)
            old = real.stat() if real.exists() else None
            temporary.touch(0o600 if old else 0o666)  # what replaces a private file is never readable by others
            yield temporary
            if old:
                with suppress(PermissionError):
                    os.chown(temporary, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                with suppress(PermissionError):
                    temporary.chmod(stat.S_IMODE(old.st_mode))
            temporary.replace(real)
    finally:
        with suppress(OSError):
            temporary.unlink()
        UNFINISHED.discard(temporary)


@contextmanager
def open_output(name: str | Path) -> Iterator[IO[bytes]]:
    """A Path is always a plain file. A string may also be `-` or `| command`."""
    if name == "-":
        with os_errors("cannot write standard output"):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
    elif isinstance(name, str) and name.startswith("|"):
        with _pipe(name[1:].strip(), writing=True) as stream:
            yield stream
    else:
        opener = gzip.open if str(name).endswith(".gz") else open
        with published(Path(name)) as temporary, opener(temporary, "wb") as file:
            yield cast(IO[bytes], file)


def read_exactly(stream: IO[bytes], size: int) -> bytes:
    """Reads in chunks, so a false size costs no more memory than the data that is really there."""
    chunks = []
    missing = size
    while missing:
        chunks.append(stream.read(min(missing, _CHUNK_BYTES)))
        if not chunks[-1]:
            raise InputError(f"truncated: {missing} of {size} bytes are missing")
        missing -= len(chunks[-1])
    return b"".join(chunks)


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"not UTF-8 text ({error.reason} at byte {error.start})") from None


def read_lines(name: str | Path) -> Iterator[tuple[str, str]]:
    """Each non-blank line, stripped, behind its `file:number` for messages."""
    with open_input(name) as stream:
        lines = stream.read().splitlines()
    for number, line in enumerate(lines, 1):
        try:
            text = decode(line).strip(" \t")
        except InputError as error:
            raise InputError(f"{name}:{number}: {error}") from None
        if "\0" in text:
            raise InputError(f"{name}:{number}: not UTF-8 text (it holds a NUL byte)")
        if text:
            yield f"{name}:{number}", text


def fields(line: str, limit: int = 0) -> list[str]:
    """Split as Kaldi does, at spaces and tabs only."""
    return _BLANKS.split(line, limit) if line else []


def read_mapping(name: str | Path) -> dict[str, str]:
    """A `key rest-of-line` file, in file order."""
    mapping: dict[str, str] = {}
    for place, line in read_lines(name):
        key, *rest = fields(line, 1)
        if key in mapping:
            raise InputError(f"{place}: the key '{key}' appears twice")
        mapping[key] = "".join(rest)
    return mapping


def write_text(name: str | Path, text: str) -> None:
    with open_output(name) as stream:
        stream.write(text.encode())
