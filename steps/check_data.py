#!/usr/bin/env python3
"""Stop on data that would give a misleading table: test speech that is trained on, or words that nothing can say.

Example: steps/check_data.py --lexicon=lexicon.txt data/demo/train data/demo/test exp/checked
"""

import hashlib
from pathlib import Path
from typing import Annotated

from hushmm.base import InputError, blame
from hushmm.cli.command import Arpa, DataDir, LexiconFile, run_step
from hushmm.graph.lexicon import spoken_words, whole_words
from hushmm.io.datadir import read_transcripts
from hushmm.io.language import read_arpa, read_lexicon
from hushmm.io.streams import read_mapping, write_text
from hushmm.io.utterances import read_utterances
from hushmm.recognition.vocabulary import in_spelling_of, recognisable


def identities(folder: Path) -> dict[object, str]:
    """An utterance is known by its samples; or, with noise added, by its key, words and length together."""
    text = read_transcripts(folder / "text")
    found: dict[object, str] = {}
    for key, (samples, _) in read_utterances(folder):
        found[hashlib.sha256(samples.tobytes()).digest()] = found[key, *text[key], len(samples)] = key
    return found


def main(
    train: DataDir,
    tests: Annotated[list[Path], "data directories to recognise"],
    out: Annotated[Path, "folder for a count of each set's unknown words"],
    *,
    lexicon: LexiconFile = "",
    arpa: Arpa = "",
    known_speakers: Annotated[bool, "Some system needs each test speaker to be a training speaker."] = False,
) -> None:
    trained_on = identities(train)
    speakers = set(read_mapping(train / "utt2spk").values())
    said = (word for words in read_transcripts(train / "text").values() for word in words)
    words = read_lexicon(Path(lexicon)) if lexicon else whole_words(said)
    if arpa:
        grammar = read_arpa(Path(arpa))
        with blame(arpa):
            recognisable(words, in_spelling_of(words, grammar))
    lines = []
    for test in tests:
        if shared := {key: trained_on[mark] for mark, key in identities(test).items() if mark in trained_on}:
            first = min(shared)
            raise InputError(
                f"{test}: {len(shared)} utterances are in the training set; '{first}' is its '{shared[first]}'"
            )
        if known_speakers and (strangers := set(read_mapping(test / "utt2spk").values()) - speakers):
            raise InputError(
                f"{test}: the speaker '{min(strangers)}' is not in the training set; set per_speaker: false"
            )
        with blame(test / "text"):
            spoken = spoken_words(read_transcripts(test / "text"), words)
        total = sum(map(len, spoken.transcripts.values()))
        if spoken.unknown.total() == total > 0:
            raise InputError(
                f"{test / 'text'}: none of its words, such as '{min(spoken.unknown)}', is in {lexicon or train}"
            )
        lines.append(f"{test.name} {spoken.unknown.total()} of {total}\n")
    write_text(out / "unknown_words.txt", "".join(lines))


if __name__ == "__main__":
    run_step(main)
