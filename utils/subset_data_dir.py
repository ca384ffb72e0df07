#!/usr/bin/env python3
"""Copy some of a data directory's utterances, chosen by count, by speaker or from a list.

Example: utils/subset_data_dir.py --count=20 data/demo/train data/small
"""

from typing import Annotated

from hushmm.base import InputError
from hushmm.cli.command import DataDir, Overwrite, run_step
from hushmm.io.conf import unknown_name
from hushmm.io.data_tools import read_tables, utterances_of, write_new
from hushmm.io.streams import read_mapping
from hushmm.io.validation import evenly_spaced, subset


def main(
    source: DataDir,
    target: DataDir,
    *,
    count: Annotated[int, "Keep this many, evenly spaced; 0 for all."] = 0,
    speakers: Annotated[tuple[str, ...], "Keep only these speakers."] = (),
    utt_list: Annotated[str, "Keep only the utterances that start the lines of this file."] = "",
    exclude: Annotated[bool, "Keep all but the chosen utterances."] = False,
    overwrite: Overwrite = False,
) -> None:
    tables = read_tables(source)
    utt2spk = tables["utt2spk"]
    everything = utterances_of(tables)
    keys = sorted(read_mapping(utt_list)) if utt_list else everything
    for kind, names, known in (("utterance", keys, set(utt2spk)), ("speaker", speakers, set(utt2spk.values()))):
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"{source}: {unknown_name(kind, unknown[0], known)}")
    keys = [key for key in keys if not speakers or utt2spk[key] in speakers]
    if not 0 <= count <= len(keys):
        raise InputError(f"--count is {count}, and there are {len(keys)} utterances to choose from")
    chosen = set(evenly_spaced(keys, count or len(keys)))
    if not (kept := [key for key in everything if (key in chosen) != exclude]):
        raise InputError("no utterance would be left")
    write_new(target, subset(tables, kept), [source], overwrite)


if __name__ == "__main__":
    run_step(main)
