#!/usr/bin/env python3
"""Make one set from CMU's AN4, with each utterance at one speech level.

train and dev split the 74 training speakers, 64 to 10. test is the 10 test speakers. visi is 25 s of four men.
Example: local/prepare_an4.py downloads/an4 visi data/fsdd/visi
"""

import re
from pathlib import Path
from typing import Annotated, NamedTuple

from hushmm.base import InputError
from hushmm.cli.command import Rate, run_step
from hushmm.io.audio import Audio, read_audio
from hushmm.io.conf import unknown_name
from hushmm.io.datadir import Tables, write_utterances
from hushmm.io.media.folders import audio_files
from hushmm.io.streams import read_lines
from hushmm.signal.mixing import REFERENCE_LEVEL_DB, active_level_db, amplitude
from hushmm.signal.resampling import resample

DEV_SPEAKERS = 10
VISI_SPEAKERS = 4
VISI_SECONDS = 25


class Entry(NamedTuple):
    speaker: str
    key: str
    text: str
    path: Path


def read_corpus(root: Path, part: str) -> list[Entry]:
    paths = {path.stem: path for path in audio_files(root / "wav")}
    entries = []
    for place, line in read_lines(root / "etc" / f"an4_{part}.transcription"):
        match = re.fullmatch(r"(?:<s>)?(.*?)(?:</s>)?\s*\((([^-]+)-([^-]+)-b)\)", line)
        if not match or match[2] not in paths:
            raise InputError(f"{place}: no audio under {root / 'wav'} belongs to '{line}'")
        entries.append(Entry(match[4], f"{match[4]}-{match[3]}", match[1].strip(), paths[match[2]]))
    return sorted(entries)


def choose(root: Path, part: str) -> list[Entry]:
    if part == "test":
        return read_corpus(root, "test")
    entries = read_corpus(root, "train")
    speakers = sorted({entry.speaker for entry in entries})
    if part == "visi":
        men = [speaker for speaker in speakers if speaker.startswith("m")][:VISI_SPEAKERS]
        return [entry for entry in entries if entry.speaker in men]
    held_out = speakers[3 :: max(len(speakers) // DEV_SPEAKERS, 1)][:DEV_SPEAKERS]
    if part not in ("train", "dev"):
        raise unknown_name("set", part, ["train", "dev", "test", "visi"])
    return [entry for entry in entries if (entry.speaker in held_out) == (part == "dev")]


def main(
    corpus: Annotated[Path, "AN4's folder"],
    part: Annotated[str, "train, dev, test or visi"],
    out: Annotated[Path, "data directory to write"],
    *,
    sample_frequency: Rate = 16000,
) -> None:
    labels: Tables = {"text": {}, "utt2spk": {}}
    taken: dict[str, int] = {}
    with write_utterances(out, labels) as write:
        for speaker, key, text, path in choose(corpus, part):
            samples = resample(*read_audio(path), sample_frequency)
            if part == "visi":
                samples = samples[: VISI_SECONDS * sample_frequency // VISI_SPEAKERS - taken.get(speaker, 0)]
                taken[speaker] = taken.get(speaker, 0) + len(samples)
            if len(samples):
                gain = amplitude(REFERENCE_LEVEL_DB - active_level_db(samples, sample_frequency))
                write(key, Audio(gain * (samples - samples.mean()), sample_frequency))
                labels["text"][key], labels["utt2spk"][key] = text, speaker


if __name__ == "__main__":
    run_step(main)
