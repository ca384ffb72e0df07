"""Every enhancer as a command that cleans a WAV file, or a folder of them, into a folder."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from hushmm.parallel import map_in_processes
from peer_enhancers import peers
from timing import of_process

Command = Callable[[Path, Path], list[object]]
OURS = {"hushmm": "default", "hushmm --model fast": "fast"}


def ours(*options: str) -> Command:
    return lambda source, out: ["hushmm", "enhance", "--nj=1", *options, source, out]


def enhancer_commands(corpora: Path) -> dict[str, Command]:
    """The small networks among the peers are measured if their files are in the folder peers/ of the corpora."""

    def peer(name: str) -> Command:
        return lambda source, out: [
            sys.executable,
            "recipes/benchmark/peer_enhancers.py",
            name,
            source,
            out,
            corpora / "peers",
        ]

    return {name: ours(f"--model={model}") for name, model in OURS.items()} | {
        name: peer(name) for name in peers(corpora / "peers")
    }


def _run(command: list[object]) -> None:
    of_process(*command)


def enhance_with(commands: dict[str, Command], source: Path, root: Path) -> dict[str, Path]:
    """Each system's folder of outputs, made afresh under `root`."""
    shutil.rmtree(root, ignore_errors=True)
    folders = {name: root / str(number) for number, name in enumerate(commands)}
    for folder in folders.values():
        folder.mkdir(parents=True)
    list(map_in_processes(_run, [command(source, folders[name]) for name, command in commands.items()]))
    return {"unprocessed": source} | folders
