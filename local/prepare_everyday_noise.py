#!/usr/bin/env python3
"""Make a data directory of the noise that the built-in enhancers learn from, in pieces of a few seconds.

Example: local/prepare_everyday_noise.py downloads/{esc50,blanket,ambientsounds,keyboards} data/everyday_noise
"""

from pathlib import Path
from typing import Annotated

import numpy as np

from hushmm.cli.command import Rate, run_step
from hushmm.io.audio import Audio
from hushmm.io.datadir import Tables, write_utterances
from hushmm.io.utterances import read_at_rate
from hushmm.mixer.material import pieces
from list_enhancer_data import everyday_noises


def main(
    corpora: Annotated[list[Path], "esc50, blanket, ambientsounds and keyboards, which lie side by side"],
    out: Annotated[Path, "data directory to write"],
    *,
    sample_frequency: Rate = 16000,
) -> None:
    labels: Tables = {"utt2spk": {}}
    with write_utterances(out, labels) as write:
        for number, path in enumerate(everyday_noises(corpora[0].parent)):
            for _, samples in read_at_rate(path, sample_frequency):
                for place, piece in enumerate(pieces(samples, sample_frequency)):
                    key = f"{number:04d}-{place:03d}"
                    write(key, Audio(0.5 * piece / np.abs(piece).max(), sample_frequency))
                    labels["utt2spk"][key] = key


if __name__ == "__main__":
    run_step(main)
