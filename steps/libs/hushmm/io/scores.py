"""Scoring folders: the WER, and the errors by utterance, speaker and confusion pair."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.io.streams import decode, open_input, write_text
from hushmm.recognition.scoring import GAP, Transcripts, align_words, count_errors, error_rate, wer_lines

COUNT_COLUMNS = ["words", "sub", "del", "ins"]


def write_tsv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter="\t", lineterminator="\n").writerows(rows)
    write_text(path, buffer.getvalue())


def read_tsv(path: Path) -> list[dict[str, str]]:
    with open_input(path) as stream:
        return list(csv.DictReader(io.StringIO(decode(stream.read())), delimiter="\t"))


def count_cells(counts: Array) -> list[str]:
    """The totals of (utterances, 4) counts, and their WER."""
    return [*map(str, counts.sum(axis=0)), f"{error_rate(counts):.2f}"]


def write_scores(folder: Path, references: Transcripts, hypotheses: Transcripts, utt2spk: Mapping[str, str]) -> str:
    """Returns the text of the `wer` file."""
    counts = count_errors(references, hypotheses)
    pairs = {key: align_words(words, hypotheses[key]) for key, words in references.items()}
    speakers = np.array([utt2spk.get(key, key) for key in references])
    confusions = Counter(pair for aligned in pairs.values() for pair in aligned if pair[0] != pair[1])
    per_utterance = [
        [key, *row, *(" ".join(pair[side] or GAP for pair in pairs[key]) for side in (0, 1))]
        for key, row in zip(references, counts.tolist(), strict=True)
    ]
    per_speaker = [[name, *count_cells(counts[speakers == name])] for name in np.unique(speakers)]
    per_pair = [[count, said or GAP, heard or GAP] for (said, heard), count in confusions.most_common()]
    write_tsv(folder / "per_utt.tsv", [["utterance", *COUNT_COLUMNS, "reference", "hypothesis"], *per_utterance])
    write_tsv(folder / "per_spk.tsv", [["speaker", *COUNT_COLUMNS, "wer"], *per_speaker])
    write_tsv(folder / "confusions.tsv", [["count", "reference", "hypothesis"], *per_pair])
    text = "".join(line + "\n" for line in wer_lines(counts))
    write_text(folder / "wer", text)
    return text


def read_counts(folder: Path) -> dict[str, list[int]]:
    """Each utterance's words, substitutions, deletions and insertions."""
    rows = read_tsv(folder / "per_utt.tsv")
    return {row["utterance"]: [int(row[column]) for column in COUNT_COLUMNS] for row in rows}
