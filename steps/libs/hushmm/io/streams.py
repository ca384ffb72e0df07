"""Kaldi's extended filenames: files, `-` and pipes. A failed pipe is an error; files appear by rename."""

import gzip
import os
import re
import subprocess
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from hushmm.base import InputError

_CHUNK_BYTES = 1 << 24


@contextmanager
def _pipe(command: str, writing: bool) -> Iterator[IO[bytes]]:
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
        if match := re.fullmatch(r"(.*):(\d{1,18})", name):
            name, offset = match[1], int(match[2])
    try:
        with (gzip.open if str(name).endswith(".gz") else open)(name, "rb") as file:
            if offset:
                file.seek(offset)
            yield cast(IO[bytes], file)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None
    except (EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {error}") from None


@contextmanager
def published(path: Path) -> Iterator[Path]:
    """A temporary name to write to. It becomes `path` only if the block ends well."""
    if path.exists() and not path.is_file():  # such as /dev/null, which a rename would replace
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}.{path.name[-60:]}.part")
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def open_output(name: str | Path) -> Iterator[IO[bytes]]:
    """A Path is always a plain file. A string may also be `-` or `| command`."""
    if name == "-":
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
    chunks, missing = [], size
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
    return re.split(r"[ \t]+", line, maxsplit=limit) if line else []


def write_text(name: str | Path, text: str) -> None:
    with open_output(name) as stream:
        stream.write(text.encode())
