"""Recognise speech in a file, a folder of audio or a data directory, and print Kaldi text lines.

Example: hushmm recognize --model exp/fsdd/robust --ctm words.ctm call.wav
"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from hushmm.api import cached_model
from hushmm.base import InputError, blame
from hushmm.cli.command import Ctm, progress
from hushmm.io.datadir import read_utterances, refuse_overwrite
from hushmm.io.objects import WORDS
from hushmm.io.streams import open_output
from hushmm.io.tables import write_table


def transcribe(model: Path, audio: str, wspecifier: str, ctm: str) -> None:
    transcriber = cached_model(model, recogniser=True)
    refuse_overwrite(audio, ctm)
    with write_table(wspecifier, WORDS) as write, ExitStack() as stack:
        timings = stack.enter_context(open_output(ctm)) if ctm else None
        for key, (samples, rate) in progress(read_utterances(audio)):
            with blame(f"{audio}: {key}"):
                words = transcriber(samples, rate)
            write(key, [word.text for word in words])
            if timings:
                timings.writelines(f"{key} 1 {w.start:.2f} {w.duration:.2f} {w.text}\n".encode() for w in words)


def main(
    audio: Annotated[str, "audio file, folder, data directory or wav rspecifier"],
    *,
    model: Annotated[str, "Model folder: a recipe's pmc, vts or robust."] = "",
    ctm: Ctm = "",
) -> None:
    if not model:
        raise InputError("--model is needed, for example exp/fsdd/robust")
    transcribe(Path(model), audio, "" if ctm == "-" else "ark,t:-", ctm)
