#!/usr/bin/env python3
"""One job of one training pass: count a share of the corpus under the current model.

The trainers call this when they are given --jobs. The share holds feats.ark and text, and gets the counts.
Example: steps/accumulate.py exp/model/shares/request exp/model/shares/1
"""

from pathlib import Path
from typing import Annotated, Any

from hushmm.acoustic.accumulation import AlignmentPass, Shard
from hushmm.cli.command import ModelIn, run_step
from hushmm.hmm.ergodic import Hmm, accumulate
from hushmm.io.datadir import read_transcripts
from hushmm.io.models import load_model, save_model
from hushmm.io.objects import FEATURES, INT_VECTOR
from hushmm.io.tables import Spool, read_table, write_entries


def main(request: ModelIn, share: Annotated[Path, "folder of this job's share"]) -> None:
    model: Any = load_model(request, Hmm, AlignmentPass)
    entries = read_table(f"ark:{share}/feats.ark", FEATURES)
    aligned = share / "ali.ark"
    if isinstance(model, Hmm):
        save_model(share, accumulate(model, (frames for _, frames in entries)))
        return
    known = dict(read_table(f"ark:{aligned}", INT_VECTOR)) if aligned.exists() else {}
    shard = Shard(Spool(entries), read_transcripts(share / "text"), known)
    save_model(share, shard(model))
    write_entries(f"ark:{aligned}", INT_VECTOR, shard.alignments)


if __name__ == "__main__":
    run_step(main)
