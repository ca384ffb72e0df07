"""hushmm: speech in noise with hidden Markov models.

usage: hushmm enhance IN OUT            clean up a file, a folder or a data directory
       hushmm recognize --model DIR IN  print the words in it
       hushmm train CLEAN MODEL_DIR     make a model for enhance from your own clean audio

Each command has --help.
"""

import importlib
import os
import signal
import sys

from hushmm.base import reported

COMMANDS = ("enhance", "recognize", "train")


def main() -> None:
    command, *words = sys.argv[1:] or [""]
    if command in ("-h", "--help"):
        print(__doc__)
        return
    if command not in COMMANDS:
        sys.exit(f"{__doc__}\nhushmm: ERROR: expected one of {', '.join(COMMANDS)}")
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")  # the products are too small for threads to pay; read as numpy loads
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files are removed
    with reported(f"hushmm {command}"):
        from hushmm.cli.command import call

        module = importlib.import_module(f"hushmm.cli.{command}")
        call(module.main, words, module.__doc__ or "", f"hushmm {command}")
