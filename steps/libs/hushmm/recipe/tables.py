"""The tables of an experiment, from its error counts."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array
from hushmm.io.conf import spell
from hushmm.recipe.description import CLEAN, Recipe, is_field
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import error_rate, interval, paired_difference


@dataclass(frozen=True)
class Score:
    system: str
    noise: str
    snr: float
    counts: dict[str, list[int]]  # utterance -> words, substitutions, deletions, insertions
    given: str = ""
    group: str = ""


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


def with_snr(scores: Iterable[Score]) -> list[Score]:
    return [score for score in scores if math.isfinite(score.snr)]


def in_all_noises(noise: str) -> bool:
    """The one rule for "all noises". Field mixtures are left out, since not every system runs on them."""
    return noise != CLEAN and not is_field(noise)


def paired_test(ours: Sequence[Score], theirs: Sequence[Score]) -> tuple[int, float, float, float, float] | None:
    """The number of conditions, the change in WER, its interval and p. None if the two did not hear the same.

    It is over all noises that both have; failing that, over their field mixtures, or else their clean speech.
    """
    others = {(score.noise, spell(score.snr)): score for score in theirs}
    pairs = [(score, others[key]) for score in ours if (key := (score.noise, spell(score.snr))) in others]
    noisy = [pair for pair in pairs if pair[0].noise != CLEAN]
    pairs = [pair for pair in noisy if in_all_noises(pair[0].noise)] or noisy or pairs
    if not pairs or any(one.counts.keys() != other.counts.keys() for one, other in pairs):
        return None
    counts, reference = (pooled(side) for side in zip(*pairs, strict=True))
    return len(pairs), float(error_rate(counts) - error_rate(reference)), *paired_difference(counts, reference)


def _leads(cells: dict[int, list[Score]], column: int) -> dict[tuple[int, int], float]:
    """Of the systems in some rows, those with the fewest errors, and the largest p of their lead over any other."""
    counts = {row: pooled(own) for row, own in cells.items() if own}
    if len(counts) < 2 or len({own.shape for own in counts.values()}) > 1:
        return {}
    rates = {row: error_rate(own) for row, own in counts.items()}
    return {
        (best, column): max(paired_difference(counts[best], counts[row])[2] for row in counts if row != best)
        for best in counts
        if rates[best] == min(rates.values())
    }


def _columns(scores: list[Score], recipe: Recipe) -> dict[str, list[Score]]:
    """A noise's name has no space, so it cannot be taken for one of the other headings."""
    noisy = [score for score in scores if in_all_noises(score.noise)]
    columns = grouped((s for s in scores if not math.isfinite(s.snr) and not is_field(s.noise)), lambda s: s.noise)
    columns |= grouped((score for score in noisy if score.group), lambda score: f"group {score.group}")
    columns["field mixtures"] = [score for score in scores if is_field(score.noise)]
    columns["all noises"] = noisy
    by_training = grouped(noisy, lambda s: "seen noises" if s.noise in recipe.seen_noises else "unseen noises")
    if len(by_training) > 1:
        columns |= dict(sorted(by_training.items()))
    return {name: members for name, members in columns.items() if members}


def summary_table(scores: list[Score], recipe: Recipe, overrides: dict[str, str]) -> Table:
    """`overrides` says, for each system, what the noises' confs changed."""
    columns = _columns(scores, recipe)
    systems = grouped(scores, lambda score: score.system)
    rivals = grouped(columns.get("all noises", scores), lambda score: score.system)
    best = min(rivals, key=lambda system: error_rate(pooled(rivals[system])), default="")
    labels = ["system", "given", *(["set by a noise's conf"] if any(overrides.values()) else [])]
    rows = [[*labels, *columns, f"p against {best}"]]
    for system, own in systems.items():
        facts = dict.fromkeys(fact for score in own for fact in score.given.split(", ") if fact)
        cells = [system, ", ".join(facts) or "audio only", overrides.get(system) or "-"][: len(labels)]
        for name, members in columns.items():
            cells.append(wer_cell((s for s in members if s.system == system), name != CLEAN or len(columns) == 1))
        test = paired_test(own, systems[best]) if system != best else None
        rows.append([*cells, f"{test[-1]:.3f}" if test else "-"])
    leads: dict[tuple[int, int], float] = {}
    for column, members in enumerate(columns.values(), len(labels)):
        leads |= _leads({row: [s for s in members if s.system == name] for row, name in enumerate(systems, 1)}, column)
    return Table(
        "WER (%) over all SNRs, with 95% bootstrap intervals and a paired test", rows, len(labels), False, leads
    )


def by_snr(title: str, label: str, blocks: dict[str, list[Score]], plotted: bool = True) -> Table:
    """A row for each system in each block, and a column for each SNR."""
    snrs = sorted({score.snr for block in blocks.values() for score in block})
    rows = [[label, "system", *(f"{spell(snr)} dB" for snr in snrs), "mean"]]
    leads: dict[tuple[int, int], float] = {}
    for name, block in blocks.items():
        cells = {}
        for system, own in grouped(block, lambda score: score.system).items():
            cells[len(rows)] = [*([score for score in own if score.snr == snr] for snr in snrs), own]
            rows.append([name, system, *map(wer_cell, cells[len(rows)])])
        for column in range(len(snrs) + 1):
            leads |= _leads({row: own[column] for row, own in cells.items()}, column + 2)
    return Table(title, rows, 2, plotted, leads)


def published_table(scores: list[Score], recipe: Recipe) -> Table:
    """Accuracy, which is 100 - WER, beside a paper's figures."""
    snrs = recipe.published_snrs
    rows = [["noise", "system", *(f"{spell(snr)} dB" for snr in snrs)]]
    for name, own in grouped(scores, lambda score: f"{score.system} {score.noise}").items():
        label, _, figures = recipe.published.get(name, "").rpartition(":")
        if label and len(figures.split()) == len(snrs):
            ours = {score.snr: f"{100 - error_rate(pooled([score])):.1f}" for score in own}
            rows.append([own[0].noise, own[0].system, *(ours.get(snr, "-") for snr in snrs)])
            rows.append(["", label, *figures.split()])
    return Table("Accuracy (%), ours and published", rows, labels=2)
