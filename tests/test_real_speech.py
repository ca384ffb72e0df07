"""Slices of the recipes on real speech. They need CORPORA."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from helpers import ROOT, error_rates, need, run_recipe
from hushmm.io.scores import read_tsv


@pytest.fixture
def corpora():
    folder = Path(os.environ.get("CORPORA", "nowhere"))
    need(all((folder / name).is_dir() for name in ("fsdd", "an4", "noisex92")), "CORPORA with fsdd, an4 and noisex92")
    return folder


def test_enhancement_beats_the_baseline_on_fsdd(corpora, tmp_path):
    shutil.copytree(ROOT / "recipes/fsdd", tmp_path / "fsdd")
    (tmp_path / "fsdd/conf/robust.conf").write_text("--steps=400\n--width=96\n")
    (tmp_path / "fsdd/conf/recogniser.conf").write_text("--num-gaussians=2\n")
    (tmp_path / "fsdd/conf/speech_hmm.conf").write_text("--num-gaussians=2\n")
    (tmp_path / "fsdd/conf/cleaned.conf").write_text("--include=plain.conf\n--enhancer=builtin\n")
    systems = "baseline linear_vdsd linear_visi vts robust plain cleaned"
    run_recipe(tmp_path, "--noises", "m109", "--snrs", "6", "--systems", systems, name="fsdd")
    rates = error_rates(tmp_path / "exp/fsdd")
    assert (
        max(rates[system, "m109", "6"] for system in ("linear_vdsd", "linear_visi", "vts", "robust"))
        < 8
        < 30
        < rates["baseline", "m109", "6"]
    )
    assert rates["cleaned", "m109", "6"] < rates["plain", "m109", "6"] / 2
    before, after = (
        np.mean([float(row["stoi"]) for row in read_tsv(tmp_path / f"exp/fsdd/quality/{name}/test_m109_6.tsv")])
        for name in ("unprocessed", "cleaned")
    )
    assert after > before + 0.02

    # A rerun needs no corpus, but a misspelt recording is not taken for the old one.
    again = ["--corpora", tmp_path / "none", "--stage", "3", "--noises", "m109", "--snrs", "6", "--systems", "baseline"]
    run_recipe(tmp_path, *again, name="fsdd")
    (tmp_path / "fsdd/conf/noise_m109.conf").write_text("--recording=noisex92/m19.wav")
    assert "m19.wav does not exist" in run_recipe(tmp_path, *again, name="fsdd", ok=False).stderr


def test_networks_beat_speaker_adaptation_on_an4(corpora, tmp_path):
    shutil.copytree(ROOT / "recipes/an4", tmp_path / "an4")
    (tmp_path / "an4/conf/nn1.conf").write_text("--train-noises=f16\n--mapping-snrs=5 10\n")
    run_recipe(tmp_path, "--noises", "factory1", "--snrs", "7", "--systems", "sa target nn1", name="an4")
    rates = error_rates(tmp_path / "exp/an4")
    assert max(rates["target", "factory1", "7"], rates["nn1", "factory1", "7"]) < 0.75 * rates["sa", "factory1", "7"]
