#!/usr/bin/env python3
"""Recognise audio with somebody else's recogniser, into hyp.txt.

Example: steps/decode_outside.py --recognise-command="python mine.py {in}" data/demo/test exp/mine/decode_test
"""

from pathlib import Path
from typing import Annotated

from hushmm.cli.command import Utterances, run_step
from hushmm.io.objects import WORDS
from hushmm.io.outside import OutsideOptions, recognise_outside
from hushmm.io.tables import write_entries


def main(options: OutsideOptions, audio: Utterances, out: Annotated[Path, "folder to write"]) -> None:
    write_entries(f"ark,t:{out}/hyp.txt", WORDS, recognise_outside(options.recognise_command, audio))


if __name__ == "__main__":
    run_step(main)
