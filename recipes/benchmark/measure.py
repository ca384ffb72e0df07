"""Run one part of the benchmark, and save its tables as exp/benchmark/<part>.md. run.sh prepares what it needs.

Example: PYTHONPATH=$PYTHONPATH:local python recipes/benchmark/measure.py downloads enhancement
"""

import importlib
from pathlib import Path
from typing import Annotated

from hushmm.cli.command import run_step
from hushmm.io.conf import unknown_name
from hushmm.io.streams import write_text
from timing import WORK, keep_to_cores

TIMED = dict.fromkeys(("enhancement", "paper"), "enhancers") | {
    "vocabulary": "vocabulary",
    "sentence_speed": "sentences",
}
TIMED |= dict.fromkeys(("baum_welch", "recognition", "scaling"), "recognisers")
MODULES = TIMED | dict.fromkeys(("invariance", "noise_alone"), "invariance") | {"kaldi_digits": "digits"}
MODULES |= {name: name for name in ("quality", "ablation", "keeping", "transcription", "sentences", "voices")}


def main(corpora: Annotated[Path, "folder of corpora"], part: Annotated[str, "name of the part"]) -> None:
    if part not in MODULES:
        raise unknown_name("part", part, MODULES)
    WORK.mkdir(parents=True, exist_ok=True)
    if part in TIMED:
        keep_to_cores(1)
    tables = list(getattr(importlib.import_module(MODULES[part]), part)(corpora))
    write_text(WORK / f"{part}.md", "\n".join(table.render("markdown") for table in tables))
    print("\n".join(table.render() for table in tables))


if __name__ == "__main__":
    run_step(main)
