#!/usr/bin/env python3
"""Bring the calls that `step` has queued up to date. run.sh calls this at the end of each stage.

The queue is on standard input. Each call is its number of words and then the words, all ended by NUL.
Example: printf '%s\\0' 3 local/prepare_demo.py test exp/mine/test | utils/run_stage.py exp/mine
"""

import os
import sys
from itertools import islice
from pathlib import Path
from typing import Annotated

from hushmm.cli.command import run_step
from hushmm.workflow.calls import Call
from hushmm.workflow.keys import Keys
from hushmm.workflow.schedule import Stage, StageOptions


def main(
    options: StageOptions,
    exp: Annotated[Path, "experiment folder, for logs and jobs"],
    *summaries: Annotated[Path, "files to remove if anything is redone"],
    share: Annotated[str, "Another experiment folder, whose outputs equal calls link to."] = "",
    corpora: Annotated[Path, "Folder that local/download.py fills with what is missing."] = Path("downloads"),
) -> None:
    words = iter(os.fsdecode(sys.stdin.buffer.read()).split("\0")[:-1])
    calls = [Call.parse(list(islice(words, int(count)))) for count in words]
    folders = dict.fromkeys([Path(share or exp), exp])
    keys = Keys(*(folder / ".digests" for folder in folders), downloads=corpora)
    Stage(exp, options, keys, list(summaries), ["local/download.py", str(corpora)]).run(calls)


if __name__ == "__main__":
    run_step(main)
