#!/usr/bin/env python3
"""Make one set of synthetic digit strings. The visi set has other voices than the rest.

Example: local/prepare_demo.py test data/demo/test
"""

from pathlib import Path
from typing import Annotated

from digit_strings import DIGITS, write_strings
from hushmm.cli.command import Rate, run_step
from hushmm.io.conf import unknown_name
from hushmm.signal.mixing import seeded
from synthesiser import Voice, say

VOICES = {"bass": Voice(95, 0.94, 1.1, 0.1), "tenor": Voice(135, 1.02, 0.95, 0.15), "alto": Voice(195, 1.12, 1.0, 0.25)}
OTHER_VOICES = {f"other{n}": Voice(100 + 28 * n, 0.92 + 0.07 * n, 1.0, 0.2) for n in range(4)}
TAKES = {"train": 12, "dev": 3, "test": 3, "visi": 1}


def main(
    part: Annotated[str, "train, dev, test or visi"],
    out: Annotated[Path, "data directory to write"],
    *,
    sample_frequency: Rate = 8000,
) -> None:
    if part not in TAKES:
        raise unknown_name("set", part, TAKES)
    speakers = {
        name: [
            (word, say(word, voice, sample_frequency, seeded(name, part, word, take)))
            for word in DIGITS
            for take in range(TAKES[part])
        ]
        for name, voice in (OTHER_VOICES if part == "visi" else VOICES).items()
    }
    write_strings(speakers, part, sample_frequency, out)


if __name__ == "__main__":
    run_step(main)
