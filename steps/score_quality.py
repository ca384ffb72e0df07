#!/usr/bin/env python3
"""Score processed audio against its clean reference by PESQ (if installed) and STOI, file by file.

Example: steps/score_quality.py --measures=stoi data/demo/test data/demo/test_car_0 quality.tsv
"""

from pathlib import Path
from typing import Annotated

from hushmm.base import InputError
from hushmm.cli.command import Utterances, progress, run_step
from hushmm.io.conf import unknown_name
from hushmm.io.scores import write_tsv
from hushmm.io.tables import Spool
from hushmm.io.utterances import read_utterances
from hushmm.io.validation import evenly_spaced
from hushmm.signal.quality import MEASURES


def main(
    clean: Utterances,
    processed: Utterances,
    table: Annotated[Path, "TSV file to write"],
    *,
    measures: Annotated[tuple[str, ...], "Any of pesq and stoi."] = ("stoi",),
    files: Annotated[int, "Score only so many files, evenly spaced; 0 for all."] = 0,
) -> None:
    if unknown := set(measures) - set(MEASURES):
        raise unknown_name("measure", min(unknown), MEASURES)
    references = Spool((key, audio.samples) for key, audio in read_utterances(clean))
    chosen = set(evenly_spaced(list(references), files or len(references)))
    rows = {}
    for key, (samples, rate) in progress(read_utterances(processed)):
        if key in chosen and len(references[key]) == len(samples):
            rows[key] = [f"{MEASURES[name](references[key], samples, rate):.4f}" for name in measures]
    if missing := chosen - set(rows):
        raise InputError(f"{processed} has no '{min(missing)}' of the reference's length")
    write_tsv(table, [["utterance", *measures], *([key, *rows[key]] for key in sorted(rows))])


if __name__ == "__main__":
    run_step(main)
