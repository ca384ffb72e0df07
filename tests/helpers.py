import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from digit_strings import DIGITS, join_tokens
from hushmm.hmm.gaussians import Mixtures
from hushmm.io.scores import read_tsv
from prepare_demo import VOICES
from synthesiser import say

ROOT = Path(__file__).parent.parent
HUSHMM = (sys.executable, "-c", "from hushmm.cli.main import main; main()")
TINY_RECIPE = {
    "recipe.yaml": "sample_rate: 8000\ntrain: local:demo\ntest: local:demo\nvisi: local:demo\nnoises: [car]\n"
    "seen_noises: [car]\nsystems: [baseline, linear_vdsd, linear_visi, mmse_vdsd, pmc, vts, robust]\n",
    "conf/noise_car.conf": "--snrs=6\n",
    "conf/speech_hmm.conf": "--num-gaussians=3\n",
    "conf/recogniser.conf": "--word-states=10\n--num-gaussians=2\n",
    "conf/robust.conf": "--steps=150\n--width=48\n--reaches=1 2 4\n--learning-rate=0.01\n--min-evidence=0\n",
    "conf/report.conf": "--quality-files=1\n--examples=1\n",
}


def need(available, what):
    """Skip without an outside tool, except in CI, which installs them all."""
    if not available:
        (pytest.fail if os.environ.get("CI") == "true" and os.environ.get("CORPORA") else pytest.skip)(f"needs {what}")


def run(*command, ok=True, **keywords):
    words = [str(word) for word in command]
    keywords = {"cwd": ROOT, "text": True} | keywords
    done = subprocess.run(words, capture_output=True, **keywords)
    assert (done.returncode == 0) == ok, f"{done.stdout}\n{done.stderr}"
    assert "Traceback" not in str(done.stderr)
    return done


def hushmm(*arguments, **keywords):
    return run(*HUSHMM, *arguments, **keywords)


def refusal(*arguments, **keywords):
    """The one line with which the command fails."""
    (line,) = hushmm(*arguments, ok=False, **keywords).stderr.splitlines()
    return line


def recipe_command(root, *options, name="tiny"):
    return [str(word) for word in (ROOT / "run.sh", "--recipe", root / name, "--out", root, *options)]


def run_recipe(root, *options, name="tiny", **keywords):
    return run(*recipe_command(root, *options, name=name), **keywords)


def copy_run(tiny, tmp_path):
    return Path(shutil.copytree(tiny, tmp_path / "copy"))


def error_rates(exp):
    return {(row["system"], row["noise"], row["snr"]): float(row["wer"]) for row in read_tsv(exp / "results.tsv")}


def random_mixtures(rng, pdfs, slots, dim):
    shape = (pdfs, slots, dim)
    return Mixtures(rng.dirichlet(np.full(slots, 5), pdfs), 2 * rng.normal(size=shape), rng.uniform(0.3, 1.5, shape))


def speech(rate, words=5, seed=0):
    """Synthetic digits at -26 dBFS."""
    rng = np.random.default_rng(seed)
    return join_tokens([say(DIGITS[n % 10], VOICES["tenor"], rate, rng) for n in range(words)], rate, rng)


def hiss(length, decibels, seed=1):
    return (10 ** (decibels / 20) * np.random.default_rng(seed).standard_normal(length)).astype("f")


def log_prob(grammar, history, word):
    numbers = [grammar.words.index(each) for each in (*history, word)]
    return grammar.log_probs(np.array([numbers]))[0]
