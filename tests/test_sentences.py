"""The librispeech recipe: its preparation on a mock corpus, and its systems on synthetic digits spelt as phones."""

import shutil

import soundfile

from digit_strings import DIGITS
from helpers import ROOT, error_rates, hiss, log_prob, run, run_recipe
from hushmm.io.conf import read_yaml
from hushmm.io.datadir import read_transcripts
from hushmm.io.language import read_arpa
from hushmm.io.recognisers import load_recogniser

SMALL = {
    "sentences": "--num-leaves=120\n--num-gaussians=2\n--flat-start-passes=4\n--passes-per-split=1\n",
    "decode_tied": "--acoustic-scale=0.2\n--beam=40\n--word-penalty=3\n",
    "robust": "--steps=120\n--width=48\n--reaches=1 2\n--batch-frames=900\n--learning-rate=0.01\n--min-evidence=0\n",
    "nn_shared": "--steps=30\n",
    "multi": "--noisy-copies=1\n",
    "speech_hmm": "--num-gaussians=1\n",
    "report": "--quality-files=1\n--examples=0\n",
}


def test_the_sets_and_the_language_follow_the_protocol(tmp_path):
    for part, speakers in (("train-clean-5", [7]), ("dev-clean", [100, 20, 3])):
        for speaker in speakers:
            (folder := tmp_path / part / str(speaker) / "1").mkdir(parents=True)
            keys = [f"{speaker}-1-{number:04d}" for number in range(12)]
            (folder / f"{speaker}-1.trans.txt").write_text(
                "".join(f"{key} MISTER {part[:3].upper()}\n" for key in keys)
            )
            for key in keys:
                soundfile.write(folder / f"{key}.flac", hiss(1600, -20), 16000)
    for part, expected in (("dev", ["100"] * 5 + ["3"] * 5), ("test", ["20"] * 10)):
        run("local/prepare_librispeech.py", tmp_path, part, tmp_path / part)
        assert [key.split("-")[0] for key in read_transcripts(tmp_path / part / "text")] == expected

    (tmp_path / "books/one").mkdir(parents=True)
    (tmp_path / "books/one/chapter.xhtml").write_text("<html><p>Mr. Fog\u2019s café. Xyzzy!</p></html>")
    (tmp_path / "cmudict.dict").write_text("mister M IH1\nmister(2) M IH0\nfog's F\ncafe K\ntra T\ndev D\n")
    run("local/prepare_language.py", tmp_path, tmp_path / "books", tmp_path, tmp_path / "language")
    assert (tmp_path / "language/lexicon.txt").read_text() == "CAFE K\nFOG'S F\nMISTER M IH\nTRA T\n"
    grammar = read_arpa(tmp_path / "language/trigram.arpa")
    assert log_prob(grammar, ("<s>", "MISTER"), "TRA") > log_prob(grammar, ("<s>", "MISTER"), "CAFE")


def test_every_system_learns_and_recognises(tmp_path):
    recipe = tmp_path / "slice"
    shutil.copytree(ROOT / "recipes/librispeech/conf", recipe / "conf")
    for name, text in SMALL.items():
        with (recipe / f"conf/{name}.conf").open("a") as conf:
            conf.write(text)
    systems = read_yaml(ROOT / "recipes/librispeech/recipe.yaml")["systems"]
    (recipe / "lexicon").write_text("".join(f"{word} {' '.join(word.upper())}\n" for word in DIGITS))
    (recipe / "recipe.yaml").write_text(
        "sample_rate: 8000\ntrain: local:demo\ntest: local:demo\nlexicon: lexicon\nper_speaker: false\n"
        f"noises: [car]\nseen_noises: [car]\nsnrs: [6]\nsystems: {systems}\n"
    )
    run_recipe(tmp_path, name="slice")
    rates = error_rates(tmp_path / "exp/slice")
    assert max(rates[system, "clean", "inf"] for system in systems) < 25
    assert max(rates[system, "car", "6"] for system in ("multi", "vts", "robust")) < rates["si", "car", "6"]
    model = load_recogniser(tmp_path / "exp/slice/sat")
    assert model.tree.cross_word and model.canonical.dim == 40 and model.pauses
