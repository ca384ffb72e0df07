import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
import time

import pytest
import soundfile

from helpers import ROOT, copy_run, error_rates, hiss, recipe_command, run, run_recipe


def made(root):
    """When each output was made. A moved folder gets new indexes and a new stamp, so those do not count."""

    def newest(folder):
        files = (path for path in [*folder.iterdir(), *folder.glob("wav/*")] if path.is_file())
        return max(path.stat().st_mtime_ns for path in files if path.suffix != ".scp" and path.name[0] != ".")

    return {str(stamp.parent.relative_to(root)): newest(stamp.parent) for stamp in root.rglob(".stamp")}


def redone(root, *options):
    before = made(root)
    run_recipe(root, *options)
    return {name for name, moment in made(root).items() if before.get(name) != moment}


def test_every_system_clearly_beats_the_baseline(tiny):
    rates = error_rates(tiny / "exp/tiny")
    for system in ("linear_vdsd", "linear_visi", "mmse_vdsd", "pmc", "vts", "robust"):
        assert rates[system, "car", "6"] < rates["baseline", "car", "6"] / 2
        assert rates[system, "clean", "inf"] < 5


@pytest.mark.parametrize(
    "script",
    sorted(
        path for part in ("steps", "utils", "local") for path in ROOT.glob(f"{part}/*.py") if os.access(path, os.X_OK)
    ),
    ids=lambda path: path.name,
)
def test_every_script_has_help_with_an_example(script):
    assert "Example: " in run(script, "--help").stdout


@pytest.mark.parametrize("recipe", sorted(path.parent.name for path in ROOT.glob("recipes/*/recipe.yaml")))
def test_every_recipe_and_system_is_well_formed(recipe, tmp_path):
    confs = [*ROOT.glob("conf/*.conf"), *ROOT.glob(f"recipes/{recipe}/conf/*.conf")]
    confs = [path for path in confs if not path.stem.startswith(("method_", "recogniser"))]
    variants = {path.stem for path in confs if "--include" in path.read_text()}
    for systems in ([], [f"--systems={' '.join(variants)}"]):
        assert "recognisers=" in run("utils/configure.py", f"--recipe={recipe}", f"--out={tmp_path}", *systems).stdout


def test_a_rerun_redoes_only_what_an_edit_affects(tiny, tmp_path):
    root, chosen = copy_run(tiny, tmp_path), ("--systems", "baseline linear_vdsd vts")
    conf = root / "tiny/conf/noise_car.conf"
    assert redone(root, *chosen) == set()
    assert str(tiny) not in (root / "data/tiny/test/wav.scp").read_text()

    conf.write_text("--snrs=6\n--gain-floor-db=-10\n")
    assert "start from --stage 5" in run_recipe(root, *chosen, "--stage", "6", ok=False).stderr
    parts = [
        "spectra_test_car_6",
        "enhanced_test_car_6",
        "features_test_car_6",
        "decode_test_car_6",
        "decode_test_car_6/scoring",
    ]
    assert redone(root, *chosen, "--stage", "3") == {f"exp/tiny/linear_vdsd/{part}" for part in parts}
    assert "car: --gain-floor-db=-10" in (root / "exp/tiny/RESULTS").read_text()
    edited = error_rates(root / "exp/tiny")
    assert edited["linear_vdsd", "car", "6"] > error_rates(tiny / "exp/tiny")["linear_vdsd", "car", "6"]
    run_recipe(root, *chosen, "--force", "true", "--stage", "3")
    assert error_rates(root / "exp/tiny") == edited

    conf.write_text("--snrs=6 9\n--gain-floor-db=-10\n")
    assert {"car_9" in name for name in redone(root, *chosen)} == {True}
    soundfile.write(root / "tiny/fan.wav", hiss(80000, -20), 8000)
    conf.with_name("noise_fan.conf").write_text("--recording=fan.wav\n--snrs=12\n--num-states=2\n")
    assert {"fan" in name for name in redone(root, *chosen, "--noises", "car fan")} == {True}
    conf.write_text("\n--gain-flor-db=-10\n")
    assert (
        "noise_car.conf:2: unknown option '--gain-flor-db'; the nearest is '--gain-floor-db'"
        in run_recipe(root, ok=False).stderr
    )


def test_a_decoding_option_or_a_language_model_retrains_nothing(tiny, tmp_path):
    root = copy_run(tiny, tmp_path)
    with (root / "tiny/conf/robust.conf").open("a") as conf:
        conf.write("--word-penalty=4\n--ngram-order=2\n")
    found = {name.removeprefix("exp/tiny/robust") for name in redone(root, "--systems", "robust", "--stage", "3")}
    assert {name for name in found if not name.startswith(("/decode_", "data/"))} == {"", "/graph"}


def test_a_users_own_line_runs_is_skipped_and_runs_again(tiny, tmp_path):
    """With the script and the line of the tutorial."""
    root, tutorial = copy_run(tiny, tmp_path), (ROOT / "docs/tutorial.md").read_text()
    script, out = tmp_path / "count_words.py", root / "exp/tiny/word_counts.txt"
    script.write_text(re.search(r"(?s)```python\n(.*?)```", tutorial)[1])
    line = re.search(r"step local/count_words.py .*", tutorial)[0].replace("local/", f"{tmp_path}/")
    edited = (ROOT / "run.sh").read_text().replace('"features"; then\n', f'"features"; then\n{line}\n')

    def ran():
        return (
            "count_words" in run("bash", "-c", edited, *recipe_command(root, "--systems=vts", "--stop-stage=1")).stderr
        )

    assert ran() and "zero 36" in out.read_text()
    assert not ran()
    script.write_text(script.read_text().replace("{word}", "{word}:"))
    assert ran() and "zero: 36" in out.read_text()
    text = root / "data/tiny/train/text"
    text.write_text(text.read_text().replace("zero", "one", 1))
    assert ran() and "zero: 35" in out.read_text()


def test_a_line_of_run_sh_works_in_a_terminal(tiny, tmp_path):
    root = copy_run(tiny, tmp_path)
    line = re.search(r"step steps/compose_pmc.py.*\n.*", (ROOT / "run.sh").read_text())[0]
    start = '. ./path.sh; eval "$(utils/configure.py --recipe="$1/tiny" --out="$1")"; s=linear_vdsd c=test_car_6'
    model = root / "exp/tiny/linear_vdsd/composed_test_car_6/model.ark"
    before = model.read_bytes()
    model.unlink()
    run("bash", "-ec", f"{start}\n{line}", "bash", root)
    assert model.read_bytes() == before
    assert redone(root, "--systems", "linear_vdsd", "--stage", "4", "--stop-stage", "4") == set()


def test_a_tag_shares_what_it_can_and_can_be_compared(tiny, tmp_path):
    root = copy_run(tiny, tmp_path)
    (root / "tiny/conf/vts.conf").write_text("--word-penalty=500\n")
    assert "train_gaussians" not in run_recipe(root, "--systems", "pmc vts", "--tag", "deaf").stderr
    assert error_rates(root / "exp/tiny") == error_rates(tiny / "exp/tiny")
    folders = (root / "exp/tiny", root / "exp/tiny-deaf")
    rows = run("utils/compare.py", "--format=csv", *folders).stdout
    assert "tiny-deaf/pmc,tiny/pmc,1,+0.00," in rows
    assert re.search(r"tiny-deaf/vts,tiny/vts,1,\+\d\d.*,0.000", rows)
    assert "tiny-deaf/vts,tiny/vts,decode,'--word-penalty,500," in rows
    assert r"tiny/linear\_vdsd " in run("utils/compare.py", "--format=latex", folders[0]).stdout
    assert "| tiny/vts " in run("utils/compare.py", "--format=markdown", folders[0] / "vts", folders[0] / "pmc").stdout


def test_results_survive_kills_and_do_not_depend_on_the_number_of_jobs(tiny, tmp_path):
    shutil.copytree(tiny / "tiny", tmp_path / "tiny")
    chance = random.Random(0)
    for _ in range(8):
        process = subprocess.Popen(
            recipe_command(tmp_path, "--nj", "4"), start_new_session=True, stderr=subprocess.DEVNULL
        )
        time.sleep(chance.uniform(0.5, 3))
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    run_recipe(tmp_path, "--nj", "1")
    assert (tmp_path / "exp/tiny/results.tsv").read_bytes() == (tiny / "exp/tiny/results.tsv").read_bytes()
    assert (tmp_path / "exp/tiny/robust/model.ark").read_bytes() == (tiny / "exp/tiny/robust/model.ark").read_bytes()


def test_a_second_run_is_refused_and_foreign_files_are_safe(tiny, tmp_path):
    shutil.copytree(tiny / "tiny", tmp_path / "tiny")
    first = subprocess.Popen(
        recipe_command(tmp_path, "--cmd", "tail -f /dev/null --"), start_new_session=True, stderr=subprocess.PIPE
    )
    try:
        while b"Stage 0" not in (line := first.stderr.readline()):
            assert line
        assert "another run is using" in run_recipe(tmp_path, ok=False).stderr
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.communicate()
    (tmp_path / "data/tiny/train").mkdir(parents=True)
    (tmp_path / "data/tiny/train/text").write_text("mine")
    assert "did not make" in run_recipe(tmp_path, ok=False).stderr
    assert (tmp_path / "data/tiny/train/text").read_text() == "mine"
