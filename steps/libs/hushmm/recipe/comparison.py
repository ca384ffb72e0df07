"""Comparing systems, within one experiment folder or across several."""

from dataclasses import dataclass
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.conf import unknown_name
from hushmm.io.scores import read_counts, read_tsv
from hushmm.recipe.experiment import for_set
from hushmm.recipe.table import Table
from hushmm.recipe.tables import Score, in_all_noises, paired_test, wer_cell


@dataclass(frozen=True)
class Entry:
    folder: Path
    system: str
    scores: dict[tuple[str, str], Score]  # by noise and SNR
    settings: dict[tuple[str, str], str]  # by step and option

    @property
    def label(self) -> str:
        return f"{self.folder.name}/{self.system}"


def read_entries(path: Path, part: str) -> list[Entry]:
    """All the systems of an experiment folder, or the one that `folder/system` names."""
    folder = path if for_set(path / "results.tsv", part).exists() else path.parent
    if not for_set(folder / "results.tsv", part).exists():
        raise InputError(
            f"{path} is neither an experiment folder with {for_set(Path('results.tsv'), part)} nor a system in one"
        )
    rows, settings = (read_tsv(for_set(folder / name, part)) for name in ("results.tsv", "settings.tsv"))
    systems = list(dict.fromkeys(row["system"] for row in rows))
    if folder != path and path.name not in systems:
        raise unknown_name("system", path.name, systems)
    return [
        Entry(
            folder.resolve(),
            system,
            {
                (row["noise"], row["snr"]): Score(
                    system, row["noise"], float(row["snr"]), read_counts(folder / row["details"])
                )
                for row in rows
                if row["system"] == system
            },
            {(row["step"], row["option"]): row["value"] for row in settings if row["system"] == system},
        )
        for system in (systems if folder == path else [path.name])
    ]


def _test(entry: Entry, reference: Entry) -> list[str]:
    if not (test := paired_test(list(entry.scores.values()), list(reference.scores.values()))):
        return [entry.label, reference.label, "0", "-", "-", "-"]
    count, change, low, high, chance = test
    return [entry.label, reference.label, str(count), f"{change:+.2f}", f"[{low:+.2f}, {high:+.2f}]", f"{chance:.3f}"]


def compare(entries: list[Entry]) -> list[Table]:
    """Each entry is tested against its namesake in the first folder, or else against the first entry."""
    if len(entries) < 2:
        raise InputError("there is only one system, and nothing to compare it with")
    common = [key for key in entries[0].scores if all(key in entry.scores for entry in entries)]
    noises = list(dict.fromkeys(noise for noise, _ in common))
    side_by_side = [["system", *noises, "all noises"]]
    for entry in entries:
        cells = [wer_cell(entry.scores[key] for key in common if key[0] == noise) for noise in noises]
        side_by_side.append(
            [entry.label, *cells, wer_cell(entry.scores[key] for key in common if in_all_noises(key[0]))]
        )

    firsts = {entry.system: entry for entry in entries if entry.folder == entries[0].folder}
    across = [(e, firsts[e.system]) for e in entries if e.folder != entries[0].folder and e.system in firsts]
    pairs = across or [(entry, entries[0]) for entry in entries[1:]]
    tests = [["system", "against", "conditions", "WER change", "95% interval", "p"], *(_test(*pair) for pair in pairs)]
    differences = [["system", "against", "step", "option", "value", "there"]]
    for entry, reference in pairs:
        for key, value in entry.settings.items():
            if reference.settings.get(key, value) != value:
                differences.append([entry.label, reference.label, *key, value, reference.settings[key]])
    return [
        Table(f"WER (%) on the {len(common)} conditions that all share", side_by_side),
        Table("Paired bootstrap over utterances", tests, labels=2),
        Table("Options that differ, in the steps that both run", differences, labels=6),
    ]
