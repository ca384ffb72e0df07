"""Running calls, and stamping what they write."""

import os
import runpy
import subprocess
import sys
import time
from pathlib import Path

from hushmm.base import InputError
from hushmm.workflow.calls import Call
from hushmm.workflow.stamps import locked, reset, write_stamp


def _run_here(command: tuple[str, ...]) -> None:
    sys.argv = list(command)
    sys.path[0] = str(Path(command[0]).parent.absolute())  # as Python sets it for a script
    try:
        runpy.run_path(command[0], run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            raise


def _run(command: tuple[str, ...]) -> None:
    """Scripts on run_step share this process, which saves starting Python for each call."""
    script = Path(command[0])
    if script.suffix == ".py" and script.is_file() and b"run_step(" in script.read_bytes():
        return _run_here(command)
    words = [str(script.absolute()) if script.is_file() else command[0], *command[1:]]
    if script.suffix == ".py" and script.is_file():
        words.insert(0, sys.executable)
    elif script.is_file() and not os.access(script, os.X_OK):
        words.insert(0, "bash")
    if status := subprocess.run(words, close_fds=False, check=False).returncode:
        raise InputError(f"{script} failed with status {status}")


def execute(call: Call, outputs: list[Path], key: str) -> None:
    started = time.monotonic()
    with locked(outputs[0]):
        for output in outputs:
            reset(output)
        try:
            _run(call.command)
        finally:
            sys.stdout.flush()
        for output in outputs:
            write_stamp(output, {"key": key, "command": call.command, "seconds": round(time.monotonic() - started, 2)})
