"""Kaldi's job convention, `$cmd [options] [JOB=1:N] log command...`, as both runners need it."""

import math
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hushmm.base import InputError, reported

_TAIL_LINES = 15
_JOB_RANGE = re.compile(r"(\w+)=(\d+)(?::(\d+))?")
_BARE_FLAGS = ("--exclusive", "--requeue", "--no-requeue", "--oversubscribe", "--contiguous", "--no-kill", "-V")
_ENDING = re.compile(r"# Ended \(code (\d+)\)")


@dataclass(frozen=True)
class JobArray:
    options: dict[str, str]  # such as {"--mem": "2G"}
    variable: str  # empty for a single job
    numbers: range
    log_pattern: str
    command_pattern: str

    def _filled(self, pattern: str, number: int) -> str:
        return pattern.replace(self.variable, str(number)) if self.variable else pattern

    def log(self, number: int) -> Path:
        return Path(self._filled(self.log_pattern, number))

    def script(self, number: int) -> str:
        """Bash that runs one job into its log, in Kaldi's log format, and exits with its status."""
        command = self._filled(self.command_pattern, number)
        return f"""exec >{shlex.quote(str(self.log(number)))} 2>&1
printf '# %s\\n# Started at %s\\n#\\n' {shlex.quote(command)} "$(date)"
SECONDS=0
bash -o pipefail -c {shlex.quote(command)}
code=$?
echo "# Accounting: time=$SECONDS threads="{shlex.quote(self.options.get("--num-threads", "1"))}
echo "# Ended (code $code) at $(date), elapsed time $SECONDS seconds"
exit $code
"""

    def clear_logs(self) -> None:
        for number in self.numbers:
            self.log(number).parent.mkdir(parents=True, exist_ok=True)
            self.log(number).unlink(missing_ok=True)

    def log_lines(self, number: int) -> list[str]:
        path = self.log(number)
        return path.read_text("utf-8", "replace").splitlines() if path.exists() else []

    def status(self, number: int) -> int | None:
        """The job's exit status, or None if it has not ended: one that was killed leaves no ending."""
        ending = _ENDING.match("".join(self.log_lines(number)[-1:]))
        return int(ending[1]) if ending else None

    def check(self) -> None:
        if failed := [number for number in self.numbers if self.status(number) != 0]:
            pattern = self.log_pattern.replace(self.variable, "*") if self.variable else self.log_pattern
            fate = " (the job was killed, or never ran)" if self.status(failed[0]) is None else ""
            summary = f"{len(failed)} / {len(self.numbers)} failed, log is in {pattern}"
            tail = self.log_lines(failed[0])[-_TAIL_LINES:]
            raise InputError("\n".join([summary, f"The end of {self.log(failed[0])}{fate}:", *tail]))


def _take_option(words: list[str]) -> tuple[str, str, list[str]]:
    """One of `--name value`, `--name=value`, `-n value`, `-nvalue` and a bare flag; and the words that are left."""
    name, equals, value = words[0].partition("=")
    if not words[0].startswith("--") and len(words[0]) > 2:
        return words[0][:2], words[0][2:], words[1:]
    if equals or name in _BARE_FLAGS or words[1].startswith(("--", "JOB=")):
        return name, value, words[1:]
    return name, words[1], words[2:]


def _larger_memory(*sizes: str) -> str:
    """A step's own need must not lower what the user asked for, nor the other way round."""

    def megabytes(size: str) -> float:
        if not (match := re.fullmatch(r"(\d+\.?\d*)([KMGT]?)B?", size.upper())):
            raise InputError(f"--mem needs a size such as 4G, not '{size}'")
        return float(match[1]) * 1024 ** ("KMGT".index(match[2] or "M") - 1) or math.inf  # 0 is a whole node's

    return max(filter(None, sizes), key=megabytes, default="")


def parse_jobs(words: list[str]) -> JobArray:
    options: dict[str, str] = {}
    variable = ""
    numbers = range(1, 2)
    while len(words) > 1:
        if match := _JOB_RANGE.fullmatch(words[0]):
            variable = match[1]
            numbers = range(int(match[2]), int(match[3] or match[2]) + 1)
            words = words[1:]
            if not numbers or numbers.start < 1:
                raise InputError(f"invalid job range {match[0]}; jobs count from 1")
        elif words[0].startswith("-"):
            name, value, words = _take_option(words)
            options[name] = _larger_memory(options.get(name, ""), value) if name == "--mem" else value
        else:
            break
    if len(words) < 2:
        raise InputError("expected [options] [JOB=1:N] log-file command...")
    if len(numbers) > 1 and variable not in words[0]:
        raise InputError(f"the log name {words[0]} needs {variable} in it, or the jobs would share one log")
    for name in ("--max-jobs-run", "--num-threads"):
        if not re.fullmatch(r"[1-9]\d*", options.get(name, "1")):
            raise InputError(f"{name} needs a positive whole number, not '{options[name]}'")
    # As in Kaldi, only words with spaces are quoted, so that \| and \> reach the shell.
    command = " ".join(word if re.fullmatch(r"\S+", word) else shlex.quote(word) for word in words[1:])
    return JobArray(options, variable, numbers, words[0], command)


def run_runner(run: Callable[[JobArray], None], argv: list[str], help_text: str | None) -> None:
    """The command line of a job runner."""
    if argv[1:] in (["--help"], ["-h"]):
        print(help_text)
        return
    with reported(Path(argv[0]).name):
        jobs = parse_jobs(argv[1:])
        jobs.clear_logs()
        run(jobs)
        jobs.check()
