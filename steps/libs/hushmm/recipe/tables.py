"""The tables of an experiment, from its error counts."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array
from hushmm.io.conf import spell
from hushmm.recipe.description import Recipe
from hushmm.recipe.experiment import CLEAN, is_field
from hushmm.recipe.layout import Table
from hushmm.recognition.scoring import error_rate, interval


@dataclass(frozen=True)
class Score:
    system: str
    noise: str
    snr: float
    counts: dict[str, list[int]]  # utterance -> words, substitutions, deletions, insertions
    given: str = ""


def pooled(scores: Iterable[Score]) -> Array:
    """Counts summed for each utterance, so that a bootstrap resamples it with all its noisy versions."""
    totals: dict[str, Array] = {}
    for score in scores:
        for key, counts in score.counts.items():
            totals[key] = totals.get(key, 0) + np.array(counts)
    return np.array([totals[key] for key in sorted(totals)]).reshape(-1, 4)


def wer_cell(scores: Iterable[Score], with_interval: bool = False) -> str:
    if not len(counts := pooled(scores)):
        return "-"
    return f"{error_rate(counts):.1f}" + (" [{:.1f}, {:.1f}]".format(*interval(counts)) if with_interval else "")


def grouped(scores: Iterable[Score], key: Callable[[Score], str]) -> dict[str, list[Score]]:
    groups: dict[str, list[Score]] = {}
    for score in scores:
        groups.setdefault(key(score), []).append(score)
    return groups


def mixtures_only(scores: Iterable[Score]) -> list[Score]:
    return [score for score in scores if math.isfinite(score.snr)]


def summary_table(scores: list[Score], recipe: Recipe) -> Table:
    mixtures = mixtures_only(scores)
    columns = {s.noise: {s.noise} for s in scores if not math.isfinite(s.snr) and not is_field(s.noise)}
    columns["field"] = {score.noise for score in scores if is_field(score.noise)}
    noises = {score.noise for score in mixtures}
    columns["all noises"] = noises
    if (seen := noises & set(recipe.seen_noises)) and noises - seen:
        columns |= {"seen noises": seen, "unseen noises": noises - seen}
    columns = {name: members for name, members in columns.items() if members}
    rows = [["system", "given", *columns]]
    for system, own in grouped(scores, lambda score: score.system).items():
        cells = [
            wer_cell((s for s in own if s.noise in group), name != CLEAN or len(columns) == 1)
            for name, group in columns.items()
        ]
        rows.append([system, own[-1].given or "audio only", *cells])
    return Table("WER (%) over all SNRs, with 95% bootstrap intervals", rows, labels=2)


def by_snr(title: str, label: str, blocks: dict[str, list[Score]], plotted: bool = True) -> Table:
    """A row for each system in each block, and a column for each SNR."""
    snrs = sorted({score.snr for block in blocks.values() for score in block})
    rows = [[label, "system", *(f"{spell(snr)} dB" for snr in snrs), "mean"]]
    for name, block in blocks.items():
        for system, own in grouped(block, lambda score: score.system).items():
            rows.append([name, system, *(wer_cell(s for s in own if s.snr == snr) for snr in snrs), wer_cell(own)])
    return Table(title, rows, 2, plotted)


def published_table(scores: list[Score], recipe: Recipe) -> Table:
    """Accuracy, which is 100 - WER, beside a paper's figures."""
    snrs = recipe.published_snrs
    rows = [["noise", "system", *(f"{spell(snr)} dB" for snr in snrs)]]
    for name, own in grouped(scores, lambda score: f"{score.system} {score.noise}").items():
        label, _, figures = recipe.published.get(name, "").rpartition(":")
        if label and len(figures.split()) == len(snrs):
            ours = {score.snr: f"{100 - error_rate(pooled([score])):.1f}" for score in own}
            rows.append([own[0].noise, own[0].system, *(ours.get(snr, "-") for snr in snrs)])
            rows.append(["", f"  {label}", *figures.split()])
    return Table("Accuracy (%), ours and published", rows, labels=2)
