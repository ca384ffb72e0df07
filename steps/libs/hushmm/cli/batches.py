"""Enhancing every recording of a folder or a data directory."""

import shutil
from dataclasses import replace
from pathlib import Path

from hushmm.base import InputError, log
from hushmm.cli.accounts import Account
from hushmm.cli.cleaner import WRITER, Cleaner
from hushmm.io.data_tools import read_tables
from hushmm.io.datadir import Tables, parse_segment, wav_path, write_tables
from hushmm.io.media.folders import list_folder
from hushmm.io.media.formats import FORMATS
from hushmm.io.ownership import check_outputs, named_paths, sign
from hushmm.io.streams import published, remove_unfinished
from hushmm.io.validation import subset, table_paths
from hushmm.parallel import WorkerKilledError, map_in_processes

Job = tuple[str | Path, str, Path]  # the source, its name in messages, and the target
_OF_THE_OLD_AUDIO = ("feats.scp", "cmvn.scp", "vad.scp")


def _run(cleaner: Cleaner, jobs: list[Job], workers: int, account: Account) -> list[bool]:
    """Whether each job succeeded."""
    succeeded: list[bool] = []
    try:
        for failure in map_in_processes(cleaner, jobs, workers):
            account.add(failure)
            succeeded.append(not failure)
    except WorkerKilledError as error:
        remove_unfinished(target for _, _, target in jobs)
        raise InputError(f"{error}, at or after {jobs[len(succeeded)][1]}; run again, with a lower --nj") from None
    return succeeded


def clean_folder(cleaner: Cleaner, source: Path, target: Path, workers: int, overwrite: bool) -> None:
    if target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{target} is, or lies within, the input folder; choose another output")
    listing = list_folder(source)
    account = Account()
    sources: dict[Path, Path] = {}  # by output
    account.add_listing(listing)
    if not listing.audio and not listing.failures:
        raise InputError(f"{source} holds neither a wav.scp nor audio files")
    for path in listing.audio:
        output = target / path.relative_to(source)
        output = output if path.suffix.lower() in FORMATS else output.with_name(f"{output.name}.wav")
        if sources.setdefault(output, path) != path:
            raise InputError(f"{sources[output]} and {path} would both become {output}")
    check_outputs(sources, [*listing.audio, Path(cleaner.noise)], WRITER, overwrite)
    _run(cleaner, [(path, str(path), output) for output, path in sources.items()], workers, account)
    account.close()


def _companions(source: Path, tables: Tables) -> list[Path]:
    """A data directory's other files, such as stm and glm. Its audio and features are not among them."""
    recordings = {Path(path).name for entry in tables["wav.scp"].values() for path in named_paths(entry)}
    left_out = {*tables, *recordings, *_OF_THE_OLD_AUDIO, "spk2utt"}
    files = (path for path in sorted(source.iterdir()) if path.is_file() and not path.name.startswith("."))
    return [path for path in files if path.name not in left_out and path.suffix != ".ark"]


def clean_data_dir(cleaner: Cleaner, source: Path, target: Path, workers: int, overwrite: bool) -> None:
    tables = {name: table for name, table in read_tables(source).items() if name not in _OF_THE_OLD_AUDIO}
    recordings = tables["wav.scp"]
    companions = _companions(source, tables)
    jobs: list[Job] = [(entry, f"{key}: {entry}", wav_path(target, key)) for key, entry in recordings.items()]
    names = {*tables, "spk2utt", *(path.name for path in companions)}
    stale = [path for path in table_paths(target) if path.name not in names] if (target / "wav.scp").is_file() else []
    outputs = [*(target / name for name in sorted(names)), *stale, *(path for _, _, path in jobs)]
    check_outputs(outputs, [*recordings.values(), *source.iterdir(), Path(cleaner.noise)], WRITER, overwrite)

    account = Account()
    succeeded = _run(replace(cleaner, for_kaldi=True), jobs, workers, account)
    tables["wav.scp"] = {
        key: str(path) for key, (_, _, path), good in zip(recordings, jobs, succeeded, strict=True) if good
    }
    owners = {key: parse_segment(value).recording for key, value in tables.get("segments", {}).items()}
    kept = [
        key for key, recording in (owners or {key: key for key in recordings}).items() if recording in tables["wav.scp"]
    ]
    for path in stale:
        path.unlink()
        log(f"{path} is removed, since it described the old audio")
    for path in companions:
        with published(target / path.name) as copy:
            shutil.copyfile(path, copy)
        sign(target / path.name, WRITER)
    write_tables(target, subset(tables, kept), WRITER)
    account.close()
