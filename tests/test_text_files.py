import math
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

from helpers import ROOT, log_prob, run
from hushmm.base import InputError
from hushmm.enhancement.models import CepstralHmms
from hushmm.hmm.ergodic import HmmOptions
from hushmm.io.conf import apply_settings, check_names, read_conf
from hushmm.io.language import read_arpa, read_lexicon
from hushmm.io.models import load_model, save_model
from hushmm.recipe.description import load_recipe
from hushmm.recognition.recogniser import Recogniser

ARPA = "It starts at\n\\data\\\nprose\n\n\\data\\\nngram 1=2\nngram 2=1\n\n"
ARPA += "\\1-grams:\n-1 a -0.5\n-2\tb\n\n\\2-grams:\n-0.25 a b\n\\end\\\n"
AS_SAVED = [
    lambda text: text,
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: "\n" + text.replace("\n", " \t\n\n").rstrip(),
]


@pytest.mark.parametrize("saved", AS_SAVED)
def test_files_as_people_save_them(tmp_path, saved):
    def write(name, text):
        (tmp_path / name).write_bytes(saved(text).encode())
        return tmp_path / name

    settings = read_conf(write("a.conf", "--num-states=2\n# note\n--NUM_STATES=3 # wins\n--silence-state=False\n"))
    assert apply_settings(HmmOptions(), settings) == HmmOptions(num_states=3, silence_state=False)
    assert read_lexicon(write("dic", "a\tAH\na(2)  EY B\n")) == {"a": [(("AH",), 1), (("EY", "B"), 1)]}
    grammar = read_arpa(write("lm", ARPA))
    assert [log_prob(grammar, ("a",), word) / math.log(10) for word in "ba"] == pytest.approx([-0.25, -1.5])
    write("recipe.yaml", "sample_rate:\t8000\nTrain: a b\nnoises: [no, car]\nsnrs: 0 6\n")
    recipe = load_recipe(str(tmp_path))
    assert (recipe.sample_rate, recipe.train, recipe.noises, recipe.snrs) == (8000, "a b", ("no", "car"), (0, 6))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--num-state=2", "unknown option '--num-state'; the nearest is '--num-states'"),
        ("--num-states 2", "expected --name=value"),
        ("--num-states=two", "needs a whole number, not 'two'"),
        ("--num-states=0", "must be between 1 and"),
        ("--variance-floor=nan", "must be between"),
    ],
)
def test_a_conf_error_names_the_file_and_line(tmp_path, line, message):
    (tmp_path / "a.conf").write_text(f"# first\n{line}\n")
    with pytest.raises(InputError, match=f"a.conf:2: .*{message}"):
        settings = read_conf(tmp_path / "a.conf")
        check_names(settings, [HmmOptions])
        apply_settings(HmmOptions(), settings)


def test_a_conf_includes_another_and_loses_its_quotes(tmp_path):
    (tmp_path / "base.conf").write_text("--a=1\n--b=2\n")
    (tmp_path / "top.conf").write_text("--a='3'\n--include=base.conf\n--c=\"x # y\" # note\n")
    assert [setting[:2] for setting in read_conf(tmp_path / "top.conf")] == [
        ("a", "1"),
        ("b", "2"),
        ("a", "3"),
        ("c", "x # y"),
    ]
    (tmp_path / "base.conf").write_text("--include=top.conf\n")
    with pytest.raises(InputError, match="includes itself"):
        read_conf(tmp_path / "top.conf")


def test_lexicons_as_kaldi_users_have_them(tmp_path):
    (tmp_path / "lexiconp.txt").write_text(";;; CMU\n!SIL 1.0 SIL\na 1.0 AH # weak\na 0.25 EY #1\n")
    assert read_lexicon(tmp_path / "lexiconp.txt") == {"!SIL": [(("SIL",), 1)], "a": [(("AH",), 1), (("EY",), 0.25)]}


def test_a_cut_off_arpa_file_is_refused(tmp_path):
    for text, cause in ((ARPA[:-7], "truncated"), (ARPA.replace("-2\tb\n", ""), "promises")):
        (tmp_path / "lm").write_text(text)
        with pytest.raises(InputError, match=cause):
            read_arpa(tmp_path / "lm")


def test_parsers_survive_fuzzing_under_a_memory_cap(tmp_path):
    assert int(run(sys.executable, "-W", "error", ROOT / "tests/fuzz_parsers.py", tmp_path).stdout) > 2000


def test_models_round_trip_and_a_mismatch_is_refused_by_name(tiny, tmp_path):
    folder = tiny / "exp/tiny/robust"
    model = load_model(folder, Recogniser)
    save_model(tmp_path, model)
    assert all((tmp_path / name).read_bytes() == (folder / name).read_bytes() for name in ("model.ark", "model.yaml"))
    with pytest.raises(InputError, match="kind is Recogniser, not CepstralHmms"):
        load_model(tmp_path, CepstralHmms)
    shutil.copy(tiny / "exp/tiny/vts/model.ark", tmp_path)
    with pytest.raises(InputError, match="does not belong"):
        load_model(tmp_path, Recogniser)
    (tmp_path / "model.yaml").write_text(
        (folder / "model.yaml").read_text().replace("format_version: 2", "format_version: 9")
    )
    with pytest.raises(InputError, match="format_version is 9"):
        load_model(tmp_path, Recogniser)

    noise = load_model(tiny / "exp/tiny/noise_hmm/test_car_6", CepstralHmms)
    assert np.isfinite(noise.speakers["*"].mixtures.means).all()
    save_model(tmp_path, replace(noise, features=replace(noise.features, sample_frequency=16000)))
    assert (
        "sample_frequency=16000"
        in run(
            "steps/compose_pmc.py", tiny / "exp/tiny/linear_vdsd/speech_hmm", tmp_path, tmp_path / "o", ok=False
        ).stderr
    )


def test_the_options_page_is_current():
    assert run("utils/describe_options.py").stdout == (ROOT / "docs/options.md").read_text()
