"""Digests of what a call reads. They depend on content alone, and not on where it lies."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.conf import read_conf
from hushmm.io.ownership import named_paths
from hushmm.io.streams import decode, open_input
from hushmm.workflow.stamps import own_files

# These read nothing but the files that their arguments name.
_PLAIN_PROGRAMS = {"cat", "ffmpeg", "flac", "gunzip", "lame", "mpg123", "oggdec", "opusdec", "sox", "sph2pipe", "zcat"}
_HIDES_FILES = re.compile(r"[;&`{]|\$\(|<\(|concat|\.(m3u|pls)\b")
_POSITION = re.compile(r"(:\d+|\[[\d:,]+\])+$")  # of an entry in an archive


def digest_of(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode(errors="surrogateescape")).hexdigest()[:20]


def _reads_only_what_it_names(pipe: str) -> bool:
    programs = {os.path.basename("".join(stage.split()[:1])) for stage in pipe.split("|")[:-1]}
    return programs <= _PLAIN_PROGRAMS and not _HIDES_FILES.search(pipe)


class Contents:
    def __init__(self, known: dict[str, list[str]]) -> None:
        """`known` keeps each file's status and digest from run to run, so that only changed files are read."""
        self._known = known
        self._recent: dict[str, str] = {}

    def forget_recent(self) -> None:
        """Call this after anything was written."""
        self._recent.clear()

    def of_bytes(self, path: str) -> str:
        status = os.stat(path)
        version = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if self._known.get(path, [""])[0] != version:
            with open(path, "rb") as file:
                self._known[path] = [version, hashlib.file_digest(file, "sha256").hexdigest()[:20]]
        return self._known[path][1]

    def of_word(self, word: str) -> str:
        """The digest of what a word names, or else the word. A folder's name needs a slash, or it is just a word."""
        if word not in self._recent:
            if word.endswith("|"):
                self._recent[word] = self._of_pipe(word)
            elif os.path.isfile(word):
                self._recent[word] = self._of_file(word)
            elif "/" in word and os.path.isdir(word):
                self._recent[word] = self._of_folder(word)
            else:
                return word
        return self._recent[word]

    def _of_folder(self, folder: str) -> str:
        files = own_files(folder, deep=not os.path.isfile(f"{folder}/wav.scp"))  # which names the audio that counts
        return digest_of((path.removeprefix(folder).lstrip("/"), self.of_word(path)) for path in files)

    def _of_file(self, path: str) -> str:
        try:
            if path.endswith(".scp"):
                lines = filter(str.strip, decode(Path(path).read_bytes()).splitlines())
                return digest_of(sorted(map(self._of_entry, lines)))
            if path.endswith(".conf"):
                return digest_of((name, self._of_value(text or "")) for name, text, _ in read_conf(Path(path)))
        except InputError:  # the step itself will say what is wrong, or has a syntax of its own
            pass
        return self.of_bytes(path)

    def _of_value(self, value: str) -> list[str]:
        """An option may name a file, or be a command that does."""
        if "/" in value and os.path.exists(value):
            return [self.of_word(value)]
        files = sorted(filter(os.path.isfile, named_paths(f"{value} |"))) if "." in value or "/" in value else []
        return [value, *map(self.of_bytes, files)]

    def _of_entry(self, line: str) -> str:
        key, *entry = line.split(None, 1)
        path = "".join(entry).strip()
        position = ""
        if path[-1:] in "]0123456789" and (found := _POSITION.search(path, max(len(path) - 60, 0))):
            path, position = path[: found.start()], found[0]
        return f"{key} {self.of_word(path)}{position}"

    def _of_pipe(self, pipe: str) -> str:
        """If its text does not tell what a command reads, it is run, and counts by what it prints."""
        files = sorted(filter(os.path.isfile, named_paths(pipe)))
        if _reads_only_what_it_names(pipe) and any(not os.access(path, os.X_OK) for path in files):
            return digest_of([os.path.expandvars(pipe), *map(self.of_word, files)])
        try:
            with open_input(pipe) as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()[:20]  # type: ignore[call-overload]
        except InputError:
            return "failed"
