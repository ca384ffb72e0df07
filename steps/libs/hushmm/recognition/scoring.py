"""Word error counts, in compute-wer's terms, and bootstrap intervals."""

from collections.abc import Collection, Sequence
from functools import cache

import kaldialign
import numpy as np

from hushmm.base import Array, InputError
from hushmm.graph.lexicon import Speller, Transcripts

GAP = "***"  # shown opposite an inserted or deleted word
_RESAMPLES = 2000


def comparable(
    references: Transcripts, hypotheses: Transcripts, unscored: Collection[str], cased: Collection[str]
) -> list[dict[str, list[str]]]:
    """Both sides without the `unscored` words, and in one letter case, except for the `cased` words."""
    spellings = {
        word.casefold(): word for side in (hypotheses, references) for words in side.values() for word in words
    }
    distinct = {word.casefold() for word in cased}
    spell = Speller([*cased, *(word for folded, word in spellings.items() if folded not in distinct)])
    left_out = {word.casefold() for word in unscored}
    return [
        {key: [spell(word) for word in words if word.casefold() not in left_out] for key, words in side.items()}
        for side in (references, hypotheses)
    ]


def align_words(reference: Sequence[str], hypothesis: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of words, with an empty string opposite an inserted or deleted one."""
    return kaldialign.align(list(reference), list(hypothesis), "")


def count_errors(references: Transcripts, hypotheses: Transcripts) -> Array:
    """One row of (words, substitutions, deletions, insertions) for each reference."""
    rows = []
    for key, reference in references.items():
        if key not in hypotheses:
            raise InputError(f"there is no hypothesis for '{key}'")
        if reference:
            counts = kaldialign.edit_distance(list(reference), list(hypotheses[key]))
            rows.append((len(reference), counts["sub"], counts["del"], counts["ins"]))
        else:
            rows.append((0, 0, 0, len(hypotheses[key])))
    return np.array(rows, dtype=int).reshape(-1, 4)


def error_rate(counts: Array) -> Array:
    """WER in per cent from (..., utterances, 4) counts."""
    totals = counts.sum(axis=-2)
    return 100 * totals[..., 1:].sum(axis=-1) / np.maximum(totals[..., 0], 1)


def wer_lines(counts: Array) -> list[str]:
    words, substitutions, deletions, insertions = counts.sum(axis=0)
    wrong = int(counts[:, 1:].any(axis=1).sum())
    return [
        f"%WER {error_rate(counts):.2f} [ {counts[:, 1:].sum()} / {words}, "
        f"{insertions} ins, {deletions} del, {substitutions} sub ]",
        f"%SER {100 * wrong / max(len(counts), 1):.2f} [ {wrong} / {len(counts)} ]",
        f"Scored {len(counts)} sentences, 0 not present in hyp.",
    ]


@cache
def _draws(size: int) -> Array:
    """How often each resample takes each utterance. They are fixed, so two systems' resamples are paired."""
    return np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES).astype("f")


def bootstrap_rates(counts: Array) -> Array:
    return error_rate((_draws(len(counts)) @ counts.astype("f"))[:, None])


def paired_difference(counts: Array, reference: Array) -> tuple[float, float, float]:
    """The 95% interval of the change in WER from `reference`, and the two-sided p-value of no change."""
    changes = bootstrap_rates(counts) - bootstrap_rates(reference)
    low, high = np.percentile(changes, [2.5, 97.5])
    return float(low), float(high), min(1.0, 2 * float(min(np.mean(changes <= 0), np.mean(changes >= 0))))


def interval(counts: Array) -> tuple[float, float]:
    """The 95% bootstrap interval of the WER."""
    low, high = np.percentile(bootstrap_rates(counts), [2.5, 97.5])
    return float(low), float(high)
