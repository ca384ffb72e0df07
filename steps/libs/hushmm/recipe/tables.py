"""The tables of an experiment, from its error counts."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array
from hushmm.io.conf import spell
from hushmm.recipe.description import Recipe
from hushmm.recipe.experiment import CLEAN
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
    columns = {name: {name} for name in grouped(scores, lambda s: s.noise if not math.isfinite(s.snr) else "") if name}
    noises = {score.noise for score in mixtures}
    columns["all noises"] = noises
    if (seen := noises & set(recipe.seen_noises)) and noises - seen:
        columns |= {"seen noises": seen, "unseen noises": noises - seen}
    columns = {name: members for name, members in columns.items() if members}
    rows = [["system", "given", *columns]]
    for system, own in grouped(scores, lambda score: score.system).items():
        cells = [wer_cell((s for s in own if s.noise in group), name != CLEAN) for name, group in columns.items()]
        rows.append([system, own[-1].given or "audio only", *cells])
    return Table("WER (%) over all SNRs, with 95% bootstrap intervals", rows, labels=2)


def snr_table(scores: list[Score]) -> Table:
    mixtures = mixtures_only(scores)
    snrs = sorted({score.snr for score in mixtures})
    rows = [["noise", "system", *(f"{spell(snr)} dB" for snr in snrs), "mean"]]
    for noise, heard in grouped(mixtures, lambda score: score.noise).items():
        for system, own in grouped(heard, lambda score: score.system).items():
            rows.append([noise, system, *(wer_cell(s for s in own if s.snr == snr) for snr in snrs), wer_cell(own)])
    return Table("WER (%) by noise and SNR", rows, labels=2)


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


def all_tables(scores: list[Score], recipe: Recipe) -> list[Table]:
    tables = [snr_table(scores), published_table(scores, recipe), summary_table(scores, recipe)]
    return [table for table in tables if len(table.rows) > 1]
