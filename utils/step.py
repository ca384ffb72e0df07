#!/usr/bin/env python3
"""Run one line of run.sh now, and stamp its output as run.sh would. After `. ./path.sh`, this is `step`.

Example: step steps/make_features.py --front-end=cepstra data/demo/test exp/cepstra
"""

import sys
import tempfile
from pathlib import Path

from hushmm.base import reported
from hushmm.workflow.calls import Call
from hushmm.workflow.execution import execute
from hushmm.workflow.keys import Keys

if __name__ == "__main__":
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        print(__doc__)
        sys.exit()
    with reported("step"), tempfile.TemporaryDirectory() as nowhere:
        call = Call.parse(sys.argv[1:])
        execute(call, call.outputs or [Path(nowhere, "output")], Keys()(call))
