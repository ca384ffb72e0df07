#!/usr/bin/env python3
"""Take a few evenly spaced utterances of each speaker, for adaptation, or with --rest all the others.

Example: steps/select_utterances.py --per-speaker=4 data/an4/test_all data/an4/test_adapt
"""

from pathlib import Path
from typing import Annotated

from hushmm.base import InputError
from hushmm.cli.command import run_step
from hushmm.io.datadir import invert, read_labels, refuse_overwrite, write_utterances
from hushmm.io.utterances import read_utterances
from hushmm.io.validation import evenly_spaced, subset


def main(
    source: Annotated[Path, "data directory"],
    target: Annotated[Path, "data directory to write"],
    *,
    per_speaker: Annotated[int, "Utterances to take of each speaker."] = 4,
    speakers: Annotated[int, "Use only so many speakers, evenly spaced; 0 for all."] = 0,
    rest: Annotated[bool, "Write the utterances that are left over."] = False,
) -> None:
    refuse_overwrite(source, target)
    labels = read_labels(source)
    if "utt2spk" not in labels:
        raise InputError(f"{source} has no utt2spk")
    spk2utt = invert(labels["utt2spk"])
    chosen = set()
    for speaker in evenly_spaced(sorted(spk2utt), speakers or len(spk2utt)):
        if len(spk2utt[speaker]) < (per_speaker + 1 if rest else per_speaker):
            raise InputError(f"{source}: the speaker '{speaker}' has only {len(spk2utt[speaker])} utterances")
        chosen.update(evenly_spaced(spk2utt[speaker], per_speaker))
    kept = {key for key in labels["utt2spk"] if (key in chosen) != rest}
    with write_utterances(target, subset(labels, kept)) as write:
        for key, audio in read_utterances(source):
            if key in kept:
                write(key, audio)


if __name__ == "__main__":
    run_step(main)
