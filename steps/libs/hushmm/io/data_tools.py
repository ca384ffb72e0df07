"""Fixing, combining and splitting data directories. Only tables are touched, never audio."""

import itertools
import shutil
from collections.abc import Iterable
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.datadir import Tables, invert, write_tables
from hushmm.io.media.reader import open_sound
from hushmm.io.ownership import STEP_SCRIPT, check_outputs
from hushmm.io.streams import fields, read_lines, read_mapping
from hushmm.io.validation import key_kind, keys_by_kind, line_fault, require_consistent, subset, table_paths


def read_tables(folder: Path) -> Tables:
    require_consistent(folder)
    tables = {path.name: read_mapping(path) for path in table_paths(folder) if path.name != "spk2utt"}
    return {"utt2spk": {key: key for key in utterances_of(tables)}} | tables


def utterances_of(tables: Tables) -> list[str]:
    return sorted(tables.get("segments", tables["wav.scp"]))


def write_new(folder: Path, tables: Tables, sources: Iterable[Path], overwrite: bool = False) -> None:
    """Refuses to replace a source or the user's own tables, or to leave old tables among the new ones."""
    if (folder / "wav.scp").exists():
        if any(folder.samefile(source) for source in sources):
            raise InputError(f"{folder} is an input; choose another output")
        if stale := {path.name for path in table_paths(folder)} - {*tables, "spk2utt"}:
            raise InputError(f"{folder} holds another data directory, with {min(stale)}; choose another output")
    check_outputs([folder / name for name in (*tables, "spk2utt")], [], STEP_SCRIPT, overwrite)
    write_tables(folder, tables)


def _with_real_ends(tables: Tables) -> Tables:
    """Kaldi's validator refuses an end of -1, so the recording's length is looked up, or measured."""
    segments = dict(tables.get("segments", {}))
    for key, value in segments.items():
        recording, start, end, *channel = fields(value)
        if float(end) == -1:
            if not (seconds := tables.get("reco2dur", {}).get(recording)):
                with open_sound(tables["wav.scp"][recording]) as sound:
                    seconds = f"{sum(map(len, sound.blocks)) / sound.rate:.10g}"
            segments[key] = " ".join([recording, start, seconds, *channel])
    return tables | ({"segments": segments} if segments else {})


def fix(folder: Path) -> tuple[Path, list[str]]:
    """Sort, drop repeated and faulty lines, and keep the utterances that every table has.

    Returns the backup's folder, and the utterances that were dropped.
    """
    tables: Tables = {}
    mentioned: set[str] = set()
    paths = table_paths(folder)
    segmented = (folder / "segments").is_file()
    for path in (path for path in paths if path.name != "spk2utt"):
        table = tables[path.name] = {}
        for place, line in read_lines(path):
            key, value = (*fields(line, 1), "")[:2]
            mentioned.update([key] * (key_kind(path.name, segmented) == "utterance"))
            if not line_fault(path.name, value) and table.setdefault(key, value) != value:
                raise InputError(f"{place}: '{key}' appears twice with different values; delete the wrong line")
    if "utt2spk" not in tables:
        listed = read_mapping(folder / "spk2utt") if (folder / "spk2utt").is_file() else {key: key for key in mentioned}
        tables["utt2spk"] = {key: speaker for speaker, keys in listed.items() for key in fields(keys)}

    def complete(key: str) -> bool:
        wanted = keys_by_kind(tables, [key])
        return all(wanted[key_kind(name, segmented)] <= table.keys() for name, table in tables.items())

    kept = set(filter(complete, mentioned))
    if not kept:
        raise InputError(f"{folder}: no utterance is in every table, so nothing was changed")
    mended = _with_real_ends(subset(tables, kept))
    backup = next(path for number in itertools.count(1) if not (path := folder / ".backup" / str(number)).exists())
    backup.mkdir(parents=True)
    for path in paths:
        shutil.copy(path, backup)
    write_tables(folder, mended, writer="")  # they are still the user's own
    return backup, sorted(mentioned - kept)


def combine(folders: list[Path]) -> tuple[Tables, list[str]]:
    """The joined tables, and the names of those that were left out because some folder lacks them."""
    parts = [read_tables(folder) for folder in folders]
    if any("segments" in part for part in parts):
        for part in parts:
            part.setdefault(
                "segments", {key: f"{key} 0 {part.get('utt2dur', {}).get(key, -1)}" for key in part["wav.scp"]}
            )
    names = {name for part in parts for name in part}
    joined: Tables = {name: {} for name in names if all(name in part for part in parts)}
    for (folder, part), (name, table) in itertools.product(zip(folders, parts, strict=True), joined.items()):
        for key, value in part[name].items():
            if table.setdefault(key, value) != value:
                raise InputError(f"{folder / name}: '{key}' has another value in an earlier folder")
    return _with_real_ends(joined), sorted(names - set(joined))


def split(tables: Tables, count: int, per_utterance: bool) -> list[Tables]:
    """Parts of about equal size. Speakers stay whole, unless there are more parts than speakers."""
    keys = utterances_of(tables)
    groups = list(invert(tables["utt2spk"]).values())
    if not 1 <= count <= len(keys):
        raise InputError(f"{len(keys)} utterances cannot be split into {count} parts")
    if per_utterance or count > len(groups):
        groups = [[key] for key in keys]
    parts: list[list[str]] = [[] for _ in range(count)]
    for group in sorted(groups, key=len, reverse=True):
        min(parts, key=len).extend(group)
    return [subset(tables, part) for part in parts]
