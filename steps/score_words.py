#!/usr/bin/env python3
"""Score hypotheses as compute-wer does, and list the errors by utterance, speaker and confusion pair.

Example: steps/score_words.py --utt2spk=data/test/utt2spk ark:data/test/text ark:hyp.txt exp/scoring
"""

from pathlib import Path
from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import Text, Utt2Spk, run_step, speakers_of
from hushmm.io.datadir import read_transcripts
from hushmm.io.scores import write_scores
from hushmm.io.streams import read_mapping
from hushmm.recognition.scoring import comparable


def main(
    reference: Text,
    hypothesis: Text,
    out: Annotated[Path, "folder to write"],
    *,
    utt2spk: Utt2Spk = "",
    lang: Annotated[str, "Folder from prepare_lang.py. With it, fillers and letter case do not count."] = "",
) -> None:
    references = read_transcripts(reference)
    hypotheses = read_transcripts(hypothesis)
    if lang:
        fillers, cased = (read_mapping(Path(lang, name)) for name in ("fillers.txt", "cased.txt"))
        with blame(f"{reference} or {hypothesis}"):
            references, hypotheses = comparable(references, hypotheses, fillers, cased)
    with blame(hypothesis):
        print(write_scores(out, dict(sorted(references.items())), hypotheses, speakers_of(utt2spk)), end="")


if __name__ == "__main__":
    run_step(main)
