"""A stage's calls: skip those that are up to date, share those that are alike, and send the rest to jobs."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hushmm.base import InputError, Options, log, option
from hushmm.io.streams import write_text
from hushmm.parallel import core_count
from hushmm.workflow.calls import Call
from hushmm.workflow.contents import digest_of
from hushmm.workflow.keys import Keys
from hushmm.workflow.stamps import clone, is_made_by, read_stamp, require_ours, settle


@dataclass(frozen=True)
class StageOptions(Options):
    stage: int = option(0, "The stage's number, for logs and messages.", 0)
    check: bool = option(False, "Run nothing, and fail if anything is out of date.")
    force: bool = option(False, "Treat everything as out of date.")
    nj: int = option(0, "Most jobs for one script; 0 is the number of cores.", 0)
    cmd: str = option("utils/run.py", "Job runner, in Kaldi's convention.")


class Stage:
    def __init__(self, exp: Path, options: StageOptions, keys: Keys, summaries: list[Path], fetch: list[str]) -> None:
        """`summaries` are removed once anything is redone. `fetch` is the command that gets missing downloads."""
        self._exp = exp
        self._options = options
        self._keys = keys
        self._summaries = summaries
        self._fetch = fetch
        self._made_now: set[str] = set()
        self._batches: dict[str, int] = {}

    def _outputs(self, call: Call) -> list[Path]:
        """A call that names none still needs a place for its stamp."""
        return call.outputs or [self._exp / "jobs" / f"{Path(call.script).stem}_{digest_of(call.command)[:8]}"]

    def _writers(self, calls: list[Call]) -> dict[str, Call]:
        """No two calls of a run may have one output. Most likely, one of them ends in an input."""
        record = self._exp / "jobs/outputs.json"
        claims = json.loads(record.read_bytes()) if record.exists() else {}
        writers = {os.path.normpath(output): call for call in calls for output in self._outputs(call)}
        for call in calls:
            for output in self._outputs(call):
                if (other := claims.setdefault(os.path.abspath(output), str(call))) != str(call):
                    raise InputError(
                        f"a step's last argument is its output, but two name {output}:\n  {other}\n  {call}"
                    )
        write_text(record, json.dumps(claims))
        return writers

    def _in_order(self, calls: list[Call]) -> Iterator[list[Call]]:
        """Batches of one script's calls, each after those that make its inputs."""
        writers = self._writers(calls)

        def writer_of(path: str) -> Call | None:
            while path and path not in writers:
                path = path.rpartition("/")[0]
            return writers.get(path)

        needs = {call: set(map(writer_of, call.mentioned)) - {call} for call in calls}
        while needs:
            ready: dict[tuple[str, ...], list[Call]] = {}
            held_up = set()
            for call, needed in needs.items():
                if any(other in needs for other in needed):
                    held_up.add(call.script)
                else:
                    ready.setdefault((call.script, *call.runner_options), []).append(call)
            if not ready:
                raise InputError(f"some steps wait for each other's outputs, such as: {next(iter(needs))}")
            batch = min(ready.values(), key=lambda batch: batch[0].script in held_up)  # whole batches first
            yield batch
            for call in batch:
                del needs[call]

    def _is_current(self, call: Call, key: str) -> bool:
        """Also adopts an output that was moved."""
        outputs = self._outputs(call)
        if self._options.force or not all(is_made_by(output, key) for output in outputs):
            return False
        for output in outputs:
            if (stamp := read_stamp(output))["location"] != str(output.absolute()):
                settle(output, stamp)
                self._keys.contents.forget_recent()
        self._keys.outputs[key] = str(outputs[0].absolute())
        return True

    def _before_writing(self) -> None:
        self._keys.contents.forget_recent()
        for path in self._summaries:
            path.unlink(missing_ok=True)

    def _is_shared(self, call: Call, key: str) -> bool:
        """Link to the folder of an equal call, if there is one."""
        source = Path(self._keys.outputs.get(key, "nowhere"))
        if (self._options.force and key not in self._made_now) or not call.outputs:
            return False
        if not (source.is_dir() and is_made_by(source, key)):
            return False
        self._before_writing()
        clone(source, call.outputs[0])
        return True

    def _download(self, calls: list[Call]) -> None:
        missing = {path: self._keys.download_name(path) for call in calls for path in call.mentioned}
        missing = {path: name for path, name in missing.items() if name and not os.path.exists(path)}
        if missing and not self._options.check and subprocess.run([*self._fetch, *missing.values()]).returncode:
            sys.exit(1)
        if absent := [path for path in missing if not os.path.exists(path)]:
            advice = f"; it is needed from stage {self._options.stage}" if self._options.check else ""
            raise InputError(f"{absent[0]} does not exist{advice}")

    def _submit(self, calls: dict[str, Call]) -> None:
        first = next(iter(calls.values()))
        name = f"stage{self._options.stage}.{Path(first.script).stem}"  # Grid Engine refuses a leading digit
        self._batches[name] = count = self._batches.get(name, 0) + 1
        name += f"-{count}" if count > 1 else ""
        entries = [
            {"command": call.command, "outputs": list(map(str, self._outputs(call))), "key": key}
            for key, call in calls.items()
        ]
        jobs = min(self._options.nj or core_count(), len(entries))
        for job in range(jobs):
            content = {"runner": self._options.cmd, "calls": entries[job::jobs]}
            write_text(self._exp / "jobs" / f"{name}.{job + 1}.json", json.dumps(content))
        log(f"  {first.script}")
        command = [*shlex.split(self._options.cmd), *first.runner_options, f"JOB=1:{jobs}"]
        command += [f"{self._exp}/log/{name}.JOB.log", "utils/run_calls.py", f"{self._exp}/jobs/{name}.JOB.json"]
        if subprocess.run(command, close_fds=False).returncode:  # the jobs inherit run.sh's lock
            sys.exit(1)
        self._keys.contents.forget_recent()
        for key, call in calls.items():
            if not is_made_by(output := self._outputs(call)[0], key):
                raise InputError(f"the jobs of {self._options.cmd} ended without making {output}")
            self._keys.outputs[key] = str(output.absolute())
            self._made_now.add(key)

    def _bring_up_to_date(self, batch: list[Call]) -> None:
        keys = {call: self._keys(call) for call in batch}
        stale = [call for call in batch if not self._is_current(call, keys[call])]
        while stale := [call for call in stale if not self._is_shared(call, keys[call])]:
            self._download(stale)
            if self._options.check:
                output = self._outputs(stale[0])[0]
                state = "out of date" if "key" in read_stamp(output) else "missing"
                raise InputError(f"{output} is {state}; start from --stage {self._options.stage}")
            self._before_writing()
            for call in stale:
                require_ours(self._outputs(call)[0])
            keys = {call: self._keys(call) for call in stale}  # a download changes them
            distinct = {keys[call]: call for call in reversed(stale)}
            self._submit(dict(reversed(distinct.items())))
            stale = [call for call in stale if distinct[keys[call]] != call]

    def run(self, calls: list[Call]) -> None:
        try:
            for batch in self._in_order(list(dict.fromkeys(calls))):
                self._bring_up_to_date(batch)
        finally:
            self._keys.save()
