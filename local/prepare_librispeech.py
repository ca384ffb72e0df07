#!/usr/bin/env python3
"""Make one set of the sentence protocol from LibriSpeech.

train is train-clean-5. dev-clean's speakers, by number, go in turn to dev (5 sentences each) and test (10 each).
Example: local/prepare_librispeech.py downloads/LibriSpeech dev data/librispeech/dev
"""

from pathlib import Path
from typing import Annotated

from hushmm.cli.command import Rate, run_step
from hushmm.io.audio import Audio, read_audio
from hushmm.io.conf import unknown_name
from hushmm.io.datadir import Tables, write_utterances
from hushmm.io.streams import read_mapping
from hushmm.io.validation import evenly_spaced
from hushmm.signal.mixing import REFERENCE_LEVEL_DB, active_level_db, amplitude
from hushmm.signal.resampling import resample

SENTENCES_A_SPEAKER = {"train": 10_000, "dev": 5, "test": 10}


def speakers_of(corpus: Path, part: str) -> list[Path]:
    if part not in SENTENCES_A_SPEAKER:
        raise unknown_name("set", part, SENTENCES_A_SPEAKER)
    folder = corpus / ("train-clean-5" if part == "train" else "dev-clean")
    speakers = sorted((path for path in folder.iterdir() if path.name.isdigit()), key=lambda path: int(path.name))
    return speakers if part == "train" else speakers[part == "test" :: 2]


def transcripts_of(speaker: Path) -> dict[str, str]:
    return {key: text for path in sorted(speaker.glob("*/*.trans.txt")) for key, text in read_mapping(path).items()}


def main(
    corpus: Annotated[Path, "folder that holds train-clean-5 and dev-clean"],
    part: Annotated[str, "train, dev or test"],
    out: Annotated[Path, "data directory to write"],
    *,
    sample_frequency: Rate = 16000,
) -> None:
    labels: Tables = {"text": {}, "utt2spk": {}}
    with write_utterances(out, labels) as write:
        for speaker in speakers_of(corpus, part):
            transcripts = transcripts_of(speaker)
            for key in evenly_spaced(sorted(transcripts), SENTENCES_A_SPEAKER[part]):
                samples = resample(*read_audio(speaker / key.split("-")[1] / f"{key}.flac"), sample_frequency)
                gain = amplitude(REFERENCE_LEVEL_DB - active_level_db(samples, sample_frequency))
                write(key, Audio(gain * samples, sample_frequency))
                labels["text"][key], labels["utt2spk"][key] = transcripts[key], speaker.name


if __name__ == "__main__":
    run_step(main)
