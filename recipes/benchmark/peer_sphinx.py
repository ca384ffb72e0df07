"""Recognise a folder of WAV files with pocketsphinx's own English model and a loop of the given words.

Usage: python peer_sphinx.py FOLDER WORD...
"""

import sys
from pathlib import Path

import soundfile
import soxr
from pocketsphinx import Decoder

MODEL_RATE = 16000


def main(folder: str, *words: str) -> None:
    decoder = Decoder(lm=None, loglevel="FATAL")
    decoder.add_jsgf_string("loop", f"#JSGF V1.0; grammar loop; public <words> = ({' | '.join(words)})+;")
    decoder.activate_search("loop")
    for path in sorted(Path(folder).glob("*.wav")):
        samples, rate = soundfile.read(path, dtype="int16")
        decoder.start_utt()
        decoder.process_raw(soxr.resample(samples, rate, MODEL_RATE).tobytes(), full_utt=True)
        decoder.end_utt()
        print(path.stem, decoder.hyp().hypstr if decoder.hyp() else "")


if __name__ == "__main__":
    main(*sys.argv[1:])
