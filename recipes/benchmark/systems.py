"""Every enhancer as a command that cleans a WAV file, or a folder of them, into a folder."""

import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.io.streams import open_output
from hushmm.workflow.contents import Contents, digest_of
from peer_enhancers import peers
from timing import WORK, of_process

Command = Callable[[Path, Path], list[object]]
_CONTENTS = Contents({})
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


def enhanced(command: Command | None, source: Path, folder: Path) -> Path:
    """The folder of a command's outputs, made afresh; with no command, the inputs."""
    if command is None:
        return source
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    of_process(*command(source, folder))
    return folder


def scores_of(system: str, task: str, audio: Iterable[Path], measure: Callable[[], Array]) -> Array:
    """The peers take an hour, so their scores are kept for the next run on the same audio. hushmm's never are."""
    if system.startswith("hushmm"):
        return measure()
    digest = digest_of(map(_CONTENTS.of_word, map(str, audio)))
    path = WORK / "peer_scores" / f"{task} {digest}" / f"{system}.npy"
    if not path.exists():
        scores = measure()
        with open_output(path) as stream:
            np.save(stream, scores)
    return np.load(path)
