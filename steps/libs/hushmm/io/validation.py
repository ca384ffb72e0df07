"""Checking a data directory against Kaldi's rules, and keeping only what is consistent."""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.datadir import Tables, invert, parse_segment
from hushmm.io.streams import fields, read_lines

_UTTERANCE_TABLES = ("text", "segments", "feats.scp", "vad.scp")  # and utt2*
_RESERVED_WORDS = {"<s>", "</s>", "#0"}
_SHOWN = 10


def table_paths(folder: Path) -> list[Path]:
    if not (folder / "wav.scp").is_file():
        raise InputError(f"{folder} is not a data directory: it has no wav.scp")
    names = (*_UTTERANCE_TABLES, "wav.scp", "cmvn.scp")
    chosen = (path for path in folder.iterdir() if path.name in names or path.name[:4] in ("utt2", "spk2", "reco"))
    return sorted(path for path in chosen if path.is_file() and not path.name.endswith(("~", ".bak")))


def key_kind(name: str, segmented: bool) -> str:
    """What a table is keyed by: utterance, speaker or recording."""
    if name.startswith("spk2") or name == "cmvn.scp":
        return "speaker"
    return "recording" if segmented and (name == "wav.scp" or name.startswith("reco")) else "utterance"


def line_fault(name: str, value: str) -> str:
    """Why this value cannot stand in that table; empty if it can."""
    if name == "segments":
        try:
            parse_segment(value)
        except InputError as error:
            return str(error)
    if name == "text":
        return "".join(f"the word {word} is reserved" for word in sorted(_RESERVED_WORDS & set(fields(value)))[:1])
    if name == "utt2spk" and len(fields(value)) > 1:
        return "expected one speaker"
    return "" if value else "nothing follows the key"


def _is_between(value: str, low: float, high: float) -> bool:
    return bool(re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value)) and low < float(value) < high


_DURATION = (lambda value: _is_between(value, 0, math.inf), "a number of seconds above 0")
_WARP = (lambda value: _is_between(value, 0.5, 1.5), "a factor between 0.5 and 1.5")
_KALDI_VALUES: dict[str, tuple[Callable[[str], object], str]] = {
    "spk2gender": (lambda value: value in ("m", "f"), "m or f"),
    "utt2dur": _DURATION,
    "reco2dur": _DURATION,
    "utt2num_frames": (lambda value: value.isdecimal() and int(value), "a whole number above 0"),
    "spk2warp": _WARP,
    "utt2warp": _WARP,
    "reco2file_and_channel": (lambda value: fields(value)[1:] in (["A"], ["B"], ["1"]), "a file name, and A or B"),
    "wav.scp": (lambda value: not value.startswith("~"), "a path without ~, which Kaldi does not expand"),
    "segments": (
        lambda value: len(fields(value)) == 3 and float(fields(value)[2]) > 0,
        "a recording, a start and a real end; fix_data_dir.py fills in an end of -1",
    ),
    "text": (lambda value: value.replace("\t", " ").isprintable(), "only printable characters and plain spaces"),
}


def kaldi_fault(name: str, value: str) -> str:
    """Why Kaldi's validate_data_dir.sh would refuse a value that hushmm can read; empty if it would not."""
    is_valid, wanted = _KALDI_VALUES.get(name, (lambda value: True, ""))
    return "" if is_valid(value) else f"expected {wanted}"


def keys_by_kind(tables: Tables, utterances: Iterable[str]) -> dict[str, set[str]]:
    """The given utterances, with the speakers and recordings that they use."""
    kept = set(utterances)
    speakers = tables.get("utt2spk", {})
    segments = tables.get("segments", {})
    return {
        "utterance": kept,
        "speaker": {speakers[key] for key in kept if key in speakers},
        "recording": {segments[key].partition(" ")[0].partition("\t")[0] for key in kept if key in segments},
    }


def evenly_spaced(keys: list[str], count: int) -> list[str]:
    count = min(count, len(keys))
    return [keys[(2 * index + 1) * len(keys) // (2 * count)] for index in range(count)]


def subset(tables: Tables, utterances: Iterable[str]) -> Tables:
    wanted = keys_by_kind(tables, utterances)
    return {
        name: {key: value for key, value in table.items() if key in wanted[key_kind(name, "segments" in tables)]}
        for name, table in tables.items()
    }


def _bytes_fault(path: Path) -> str:
    data = path.read_bytes()
    if data.startswith(codecs.BOM_UTF8):
        return "it starts with a byte order mark"
    if b"\r" in data:
        return "its lines end in CR"
    if data and not data.endswith(b"\n"):
        return "its last line has no end"
    return "it has a blank line" if re.search(rb"(^|\n)[ \t]*\n", data) else ""


def find_faults(folder: Path, ordered: bool) -> Iterator[str]:
    """Each fault with its line. `ordered` adds what only Kaldi's tools need, such as sorting and spk2utt."""
    tables: Tables = {}
    lines: dict[tuple[str, str], str] = {}
    for path in table_paths(folder):
        table = tables[path.name] = {}
        last = ""
        for place, line in read_lines(path):
            key, value = (*fields(line, 1), "")[:2]
            fault = "the key appears twice" if key in table else line_fault(path.name, value)
            if ordered and not fault:
                fault = "not in sorted order" if key < last else kaldi_fault(path.name, value)
            if fault:
                yield f"{place}: {fault}: {line}"
            table[key] = value
            lines[path.name, key] = f"{place}: {line}"
            last = key
        if ordered and (fault := _bytes_fault(path)):
            yield f"{path}: {fault}, which Kaldi cannot take; fix_data_dir.py mends that"
    master = "segments" if "segments" in tables else "wav.scp"
    if not tables[master]:
        yield f"{folder / master} is empty"
    expected = keys_by_kind(tables, tables[master])
    for name, table in tables.items():
        kind = key_kind(name, "segments" in tables)
        if name != "spk2utt":
            for key in sorted(expected[kind] - set(table)):
                yield f"{folder / name}: no line for the {kind} '{key}'"
            if kind == "utterance" or ordered:
                unused = f"not in {master}" if kind == "utterance" else f"no utterance has this {kind}"
                yield from (f"{lines[name, key]}: {unused}" for key in table if key not in expected[kind])
    if ordered:
        yield from _speaker_faults(folder, tables, lines)


def _speaker_faults(folder: Path, tables: Tables, lines: dict[tuple[str, str], str]) -> Iterator[str]:
    if "utt2spk" not in tables:
        yield f"{folder / 'utt2spk'} is missing"
        return
    if {name: fields(keys) for name, keys in tables.get("spk2utt", {}).items()} != invert(tables["utt2spk"]):
        yield f"{folder / 'spk2utt'} is not the inverse of utt2spk"
    for (previous, speaker), (key, following) in pairwise(sorted(tables["utt2spk"].items())):
        if following < speaker:
            advice = "start each utterance id with its speaker"
            if previous.startswith(speaker) and key.startswith(following):
                advice = f"pad the speaker ids to one width ({following} sorts before {speaker}), or join with '-'"
            yield f"{lines['utt2spk', key]}: speakers are out of order; {advice}"


def require_consistent(folder: Path, ordered: bool = False) -> None:
    if faults := list(find_faults(folder, ordered)):
        more = [f"and {len(faults) - _SHOWN} more"] if len(faults) > _SHOWN else []
        raise InputError("\n  ".join([f"{folder} is not a valid data directory:", *faults[:_SHOWN], *more]))
