"""A user's recipe: own data directories, a lexicon, an already noisy set, and Furui and Itoh's systems."""

import shutil

import pytest

from helpers import error_rates, need, run, run_recipe
from hushmm.io.streams import read_mapping
from synthesiser import SPELLINGS

HTML = "<img/src=x/onerror=document.title='hacked'>"
FILES = {
    "recipe.yaml": "sample_rate: 8000\ntrain: train\ntest: test\nnoisy_test: {street: noisy}\nlexicon: lexicon.txt\n"
    "train_speeds: [1, 1.1]\nadapt_utterances: 2\nnoises: [car]\nseen_noises: [car]\nsnrs: [7]\nfield_snrs: [8, 20]\n"
    "systems: [linear_vdsd, si, sa, target, nn1, nn2, nn1_other,"
    " nn_field, target_field, pmc_lpc, nn_shared, si_unsupervised, sat]\n",
    "lexicon.txt": "".join(f"{word} {' '.join(sounds)}\n" for word, sounds in SPELLINGS.items()),
    "conf/recogniser_tied.conf": "--num-leaves=90\n--num-gaussians=2\n--flat-start-passes=4\n",
    "conf/speech_hmm.conf": "--num-gaussians=1\n",
    "conf/nn1.conf": "--train-noises=car\n--mapping-snrs=7\n",
    "conf/nn2.conf": "--train-noises=helicopter\n--mapping-snrs=7\n--targets=pmc\n",
    "conf/nn_field.conf": "--field-sentences=3\n",
    "conf/nn_shared.conf": "--steps=120\n--hidden-units=64\n",
    "conf/report.conf": "--quality-files=1\n--examples=1\n",
}


@pytest.fixture(scope="module")
def exp(tiny, tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    for source, name in (("train", "train"), ("test", "test"), ("test_car_6", "noisy")):
        shutil.copytree(
            tiny / "data/tiny" / source, root / "mine" / name, ignore=shutil.ignore_patterns("wav", "utt2level")
        )
    text = root / "mine/noisy/text"
    text.write_text(text.read_text().replace("\n", f" {HTML}\r\n"))
    (root / "mine/conf").mkdir()
    for name, content in FILES.items():
        (root / "mine" / name).write_text(content)
    run_recipe(root, name="mine")
    return root / "exp/mine"


def test_adaptation_to_noise_helps(exp):
    rates = error_rates(exp)
    assert rates["si", "clean", "inf"] < 10
    for system in ("target", "nn1", "nn2", "nn1_other", "nn_shared"):
        assert rates[system, "car", "7"] < 0.75 * rates["sa", "car", "7"]
    assert rates["sat", "clean", "inf"] <= rates["si", "clean", "inf"]
    assert rates["sat", "car", "7"] < rates["si", "car", "7"]
    assert rates["nn_field", "field_8-20", "nan"] < rates["si", "field_8-20", "nan"]
    assert rates["linear_vdsd", "street", "nan"] < rates["si", "street", "nan"]
    assert "nn1 is better than sa" in (exp / "RESULTS").read_text()
    assert (exp / "plots/section_3_2_3.pdf").exists()


def test_a_faster_copy_is_a_shorter_utterance_of_a_new_speaker(exp):
    folder = exp.parent.parent / "data/mine/train_sp"
    run("utils/validate_data_dir.py", folder)
    seconds, speakers = (read_mapping(folder / name) for name in ("utt2dur", "utt2spk"))
    assert float(seconds["bass-train-000"]) / float(seconds["sp1.1-bass-train-000"]) == pytest.approx(1.1, abs=0.01)
    assert speakers["sp1.1-bass-train-000"] == "sp1.1-bass"


def test_the_report_works_in_a_browser(exp):
    need(shutil.which("chromium"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page(
            viewport={"width": 390, "height": 800}
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((exp / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        seconds = page.evaluate(
            "Promise.all([...document.querySelectorAll('audio')].map(sound => new Promise(done => {"
            "sound.onloadedmetadata = () => done(sound.duration); sound.onerror = () => done(0); sound.load() })))"
        )
        assert len(widths) >= 5 and min(widths) > 300
        assert len(seconds) >= 5 and min(seconds) > 1
        assert HTML in page.inner_text("body") and page.title() == "mine"
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
