import fcntl
import os
import signal

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from helpers import TINY_RECIPE, run_recipe

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background jobs ignore Ctrl-C, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A finished run of a cut-down demo, in a folder with a space in its name. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    root = shared / "first run"
    with (shared / "first run.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # one worker makes it for all
        if not (root / "exp/tiny/RESULTS").exists():
            for name, text in TINY_RECIPE.items():
                (root / "tiny" / name).parent.mkdir(parents=True, exist_ok=True)
                (root / "tiny" / name).write_text(text)
            run_recipe(root, "--nj", "2")
    return root
