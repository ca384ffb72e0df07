"""Furui and Itoh's experiments as tables, and whether each of their claims holds."""

from collections.abc import Callable
from dataclasses import dataclass

from hushmm.recipe.description import is_field
from hushmm.recipe.table import Table
from hushmm.recipe.tables import Score, by_snr, grouped, pooled, wer_cell, with_snr
from hushmm.recognition.scoring import error_rate, paired_difference


@dataclass(frozen=True)
class Training:
    """What a system of per-state networks learned from."""

    noises: tuple[str, ...]
    snrs: tuple[float, ...]
    other_speaker: bool


Selector = Callable[[Score, Training], bool]
EXPERIMENTS: dict[str, tuple[str, Selector]] = {
    "3.2.1": ("the training conditions", lambda s, seen: s.noise in seen.noises and s.snr in seen.snrs),
    "3.2.2": ("new SNRs", lambda s, seen: s.noise in seen.noises and s.snr not in seen.snrs),
    "3.2.3": ("new noises", lambda s, seen: s.noise not in seen.noises),
    "3.3": ("new speakers and new noises", lambda s, seen: s.noise not in seen.noises),
}
BETTER = "better than"
NO_WORSE = "no worse than"
NO_BETTER = "no better than"
CLAIMS = {
    "3.2.1": [(BETTER, "sa"), (BETTER, "target")],
    "3.2.2": [(NO_WORSE, "target")],
    "3.2.3": [(BETTER, "sa"), (BETTER, "target")],
    "3.3": [(NO_WORSE, "target")],
}
_HIGH_SNR = 20  # the paper found no gain above this


def _claim(
    section: str, system: str, relation: str, rival: str, scores: list[Score], where: str = ""
) -> list[list[str]]:
    ours, theirs = (pooled(score for score in scores if score.system == name) for name in (system, rival))
    if not len(ours) or ours.shape != theirs.shape:
        return []
    low, high, _ = paired_difference(ours, theirs)
    held = {BETTER: high < 0, NO_WORSE: low <= 0, NO_BETTER: high >= 0}[relation]
    figures = [f"{error_rate(ours):.1f}", f"{error_rate(theirs):.1f}", f"[{low:+.1f}, {high:+.1f}]"]
    claim = f"{system} is {relation} {rival}{where}" if held else f"that {system} would be {relation} {rival}{where}"
    return [[section, claim, "held" if held else "did not hold", *figures]]


def furui_tables(scores: list[Score], networks: dict[str, Training]) -> list[Table]:
    """`networks` says what each system of per-state networks was trained on."""
    if not networks:
        return []
    tables = []
    claims = []
    for section, (subject, selects) in EXPERIMENTS.items():
        blocks = {}
        for name, seen in networks.items():
            if seen.other_speaker == (section == "3.3"):
                chosen = [
                    s for s in with_snr(scores) if selects(s, seen) and (s.system == name or s.system not in networks)
                ]
                blocks[f"of {name}"] = chosen
                claims += [row for claim in CLAIMS[section] for row in _claim(section, name, *claim, chosen)]
        tables.append(by_snr(f"Section {section}: WER (%) on {subject}", "conditions", blocks))

    field = [score for score in scores if is_field(score.noise)]
    bands = list(grouped(field, lambda score: score.noise))
    rows = [["conditions", "system", *(f"{band.partition('_')[2]} dB" for band in bands), "mean"]]
    for system, own in grouped(field, lambda score: score.system).items():
        rows.append(["field", system, *(wer_cell(s for s in own if s.noise == band) for band in bands), wer_cell(own)])
    tables.append(Table("Section 4: WER (%) of many speakers, each sentence in its own noise", rows, 2, plotted=True))
    low = [score for score in field if float(score.noise.rpartition("-")[2]) <= _HIGH_SNR]
    claims += _claim("4", "nn_field", BETTER, "si", low, f" below {_HIGH_SNR} dB")
    claims += _claim("4", "nn_field", NO_BETTER, "si", [s for s in field if s not in low], f" above {_HIGH_SNR} dB")
    claims += _claim("4", "nn_field", BETTER, "pmc_lpc", field)
    header = ["section", "claim", "verdict", "WER", "against", "difference"]
    return [*tables, Table("The paper's claims, by the 95% interval of a paired bootstrap", [header, *claims], 3)]
