"""A call's key: a digest of its code, its arguments and all that they name. Equal keys mean equal outputs."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from hushmm.base import InputError
from hushmm.io.streams import write_text
from hushmm.workflow.calls import Call, split_option, split_specifier
from hushmm.workflow.code import reachable_code
from hushmm.workflow.contents import Contents, digest_of


def _read(path: Path) -> dict[str, dict[str, Any]]:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


class Keys:
    def __init__(self, *memories: Path, downloads: Path | None = None) -> None:
        """The memories are files that save work; the last is ours to write. `downloads` may be gone in a later run."""
        stored = [_read(path) for path in memories]
        parts = ("files", "code", "downloads", "outputs")
        self._memory = {part: {k: v for each in stored for k, v in each.get(part, {}).items()} for part in parts}
        self._stored = stored[-1] if stored else {}
        self._memories = memories
        self._downloads = downloads
        self._scripts: dict[str, str] = {}
        self.contents = Contents(self._memory["files"])
        self.outputs: dict[str, str] = self._memory["outputs"]  # key -> where it was last made

    def save(self) -> None:
        if self._memory != self._stored:
            write_text(self._memories[-1], json.dumps(self._memory))

    def _of_modules(self, script: str) -> str:
        def versions(files: list[str]) -> list[str]:
            return [self.contents.of_bytes(path) if os.path.isfile(path) else "" for path in files]

        digest, files, known_versions = self._memory["code"].get(script, ("", [], None))
        if versions(files) != known_versions:
            digest, files = reachable_code(Path(script))
            self._memory["code"][script] = [digest, files, versions(files)]
        return digest

    def _of_script(self, script: str) -> str:
        if script not in self._scripts:
            if not (path := script if os.path.isfile(script) else shutil.which(script)):
                raise InputError(f"there is no script {script}")
            modules = self._of_modules(os.path.abspath(path)) if path.endswith(".py") else ""
            self._scripts[script] = digest_of([self.contents.of_bytes(path), modules])
        return self._scripts[script]

    def download_name(self, path: str) -> str:
        """Its name among the downloads, if that is where it lies."""
        folder = f"{self._downloads}/"
        return path.removeprefix(folder) if self._downloads and path.startswith(folder) else ""

    def _of_argument(self, word: str) -> tuple[str, ...]:
        option, value = split_option(word)
        kind, name = split_specifier(value)
        digest = self.contents.of_word(name)
        if download := self.download_name(name):
            if os.path.exists(name):
                self._memory["downloads"][download] = digest
            digest = self._memory["downloads"].get(download, digest)
        return option, kind, digest

    def __call__(self, call: Call) -> str:
        option, value = split_option(call.command[-1])
        form = (option, split_specifier(value)[0]) if call.outputs else ()
        return digest_of([self._of_script(call.script), *map(self._of_argument, call.arguments), form])
