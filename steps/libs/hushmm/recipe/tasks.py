"""An experiment as a list of step-script calls, each with a digest of everything that shapes its output."""

import dataclasses
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hushmm.base import Options, flag
from hushmm.io.conf import spell
from hushmm.io.stamps import fingerprint, read_stamp

_FOLDER = "\0"  # stands for a folder inside an argument, so that digests do not depend on where things are


@dataclass(frozen=True)
class Ref:
    """An argument that points into the folder of `task`, or with no task into the call's own."""

    template: str
    task: "Task | None" = None


@dataclass(frozen=True)
class Source:
    """An argument that names a file or folder from outside the experiment."""

    path: Path
    part: str = ""  # the subfolder that is read, if not all of it
    public_name: str = ""  # its path in the corpora folder, if that is where it lies


@dataclass(frozen=True, eq=False)
class Task:
    stage: int
    command: list[str]
    folder: Path
    digest: str
    options: dict[str, str]
    needs: list["Task"]
    missing: list[Path]
    corpora: dict[str, str]  # the fingerprint of each public corpus that it reads

    def file(self, name: str) -> Ref:
        return Ref(f"{_FOLDER}/{name}", self)

    def table(self, name: str) -> Ref:
        return Ref(f"scp:{_FOLDER}/{name}.scp", self)


Argument = str | Ref | Task | Source
HERE = Ref(_FOLDER)


def new_table(name: str) -> Ref:
    return Ref(f"ark,scp:{_FOLDER}/{name}.ark,{_FOLDER}/{name}.scp")


def new_file(name: str, prefix: str = "") -> Ref:
    return Ref(f"{prefix}{_FOLDER}/{name}")


@dataclass
class Plan:
    tasks: dict[Path, Task] = field(default_factory=dict)  # by folder, inputs before what uses them
    _fingerprints: dict[Path, str] = field(default_factory=dict)

    def add(
        self,
        stage: int,
        script: str,
        folder: Path,
        *arguments: Argument,
        options: Sequence[Options] = (),
        **flags: Argument | None,
    ) -> Task:
        """Plan a call. Asking again for the same call gives the same task, so systems share work."""
        values, command = {}, [script]
        for group in options:
            for option in dataclasses.fields(group):
                values[flag(option.name)] = spell(getattr(group, option.name))
                if getattr(group, option.name) != option.default:
                    command.append(f"{flag(option.name)}={values[flag(option.name)]}")
        identity: list[object] = [script, values]
        needs, missing, corpora = [], [], {}
        named = [(flag(name) + "=", value) for name, value in flags.items() if value is not None]
        for prefix, argument in named + [("", argument) for argument in arguments]:
            if isinstance(argument, Task):
                argument = Ref(_FOLDER, argument)
            if isinstance(argument, Ref):
                needs += [argument.task] if argument.task else []
                text = argument.template.replace(_FOLDER, str(argument.task.folder if argument.task else folder))
                identity.append([prefix, argument.template, argument.task and argument.task.digest])
            elif isinstance(argument, Source):
                text, path = str(argument.path), argument.path / argument.part
                if path.exists():
                    self._fingerprints[path] = found = self._fingerprints.get(path) or fingerprint(path)
                else:  # later runs can go on, without --corpora, from what was made with it
                    missing.append(path)
                    found = read_stamp(folder).get("corpora", {}).get(argument.public_name, "")
                if argument.public_name:
                    corpora[argument.public_name] = found
                identity.append([prefix, found])
            else:
                text = argument
                identity.append([prefix, argument])
            command.append(prefix + text)
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:20]
        if folder in self.tasks and self.tasks[folder].digest != digest:
            variant = folder.with_name(f"{folder.name}_{digest[:6]}")
            return self.add(stage, script, variant, *arguments, options=options, **flags)
        return self.tasks.setdefault(folder, Task(stage, command, folder, digest, values, needs, missing, corpora))
