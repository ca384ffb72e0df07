"""Any enhancer in front of any recogniser, and the mistakes that must stop at stage 0."""

import shutil

import pytest

from helpers import copy_run, error_rates, run, run_recipe
from hushmm.base import InputError
from hushmm.io.outside import enhance_outside, recognise_outside

CONFS = {
    "copied": "--include=plain.conf\n--enhance-command=cp {in}/*.wav {out}\n",
    "built_in": "--include=plain.conf\n--enhancer=builtin\n",
    "papers": "--include=plain.conf\n--enhancer=linear_vdsd\n",
    "one_word": "--recognise-command=ls {in} | sed 's/.wav$/ ONE/'\n",
}


def test_any_system_is_a_row(tiny, tmp_path):
    root = copy_run(tiny, tmp_path)
    for name, text in CONFS.items():
        (root / f"tiny/conf/{name}.conf").write_text(text)
    run_recipe(root, "--systems", " ".join(["plain", "multi", *CONFS]))
    rates = {key[0]: rate for key, rate in error_rates(root / "exp/tiny").items() if key[1] == "car"}
    assert rates["copied"] == rates["plain"]
    assert max(rates["built_in"], rates["papers"], rates["multi"]) < rates["plain"] / 2
    assert 80 < rates["one_word"] < 100
    stoi = (root / "exp/tiny/RESULTS").read_text().partition("STOI on")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in stoi.splitlines()[2:]] == ["unprocessed", "copied", "built_in", "papers"]
    assert "<figcaption>built_in</figcaption><audio" in (root / "exp/tiny/report.html").read_text()


def test_an_outside_command_cannot_drop_an_utterance(tiny):
    audio = str(tiny / "data/tiny/test")
    with pytest.raises(InputError, match=r"wrote no .* 'bass-test-000'"):
        list(enhance_outside("cp {in}/alto* {out}", audio))
    with pytest.raises(InputError, match="printed no line for 'alto-test-001'"):
        recognise_outside("basename {in}/alto-test-000.wav .wav", audio)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("conf/recognizer.conf", "--num-gaussians=1\n", "rename it to recogniser.conf"),
        ("conf/noise_cars.conf", "--snrs=9\n", "rename it to noise_car.conf"),
        ("conf/VTS.conf", "--beam=9\n", "rename it to vts.conf"),
        ("conf/vts.conf", "--width=64\n", "vts.conf:1: --width has no effect on the system 'vts'"),
        ("conf/vts.conf", "--enhancer=bultin\n", "--enhancer=bultin is no system"),
        ("conf/vts.conf", "--front-end=lpcc\n", "--compensation=vts needs --front-end=kaldi"),
        ("conf/recogniser.conf", "--beam=9\n", "recogniser.conf:1: unknown option '--beam'"),
        ("recipe.yaml", "sample_rate: 8000\ntrain: a\ntrain: b\n", "recipe.yaml:3: the key 'train' appears twice"),
        ("recipe.yaml", "sample_rate: 8000\ntrain: a\nnoisy_test: {clean: b}\n", "own use for the name 'clean'"),
    ],
)
def test_a_wrong_conf_is_named(tiny, tmp_path, name, text, cause):
    shutil.copytree(tiny / "tiny", tmp_path / "tiny")
    (tmp_path / "tiny" / name).write_text(text)
    assert cause in run("utils/configure.py", f"--recipe={tmp_path}/tiny", f"--out={tmp_path}", ok=False).stderr


def test_a_test_utterance_that_is_trained_on_stops_stage_0(tiny, tmp_path):
    data = tiny / "data/tiny"
    run("utils/subset_data_dir.py", "--count=1", data / "test", tmp_path / "one")
    run("utils/combine_data_dirs.py", tmp_path / "train", tmp_path / "one", data / "visi")
    (tmp_path / "leak").mkdir()
    (tmp_path / "leak/recipe.yaml").write_text(f"sample_rate: 8000\ntrain: ../train\ntest: {data}/test\n")
    log = run_recipe(tmp_path, name="leak", ok=False).stderr
    assert "1 utterances are in the training set" in log and "Stage 1" not in log
