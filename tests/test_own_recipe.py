"""A user's recipe: own data directories, a lexicon, an already noisy set, and Furui and Itoh's systems."""

import re
import shutil

import pytest

from helpers import copy_run, error_rates, hushmm, need, refusal, run, run_recipe
from hushmm.graph.language_model import word_loop
from hushmm.io.language import write_arpa
from hushmm.io.streams import read_mapping
from hushmm.recipe.experiments_of_furui import Training, furui_tables
from hushmm.recipe.tables import Score, by_snr
from synthesiser import SPELLINGS

HTML = "<img/src=x/onerror=document.title='hacked'>"
SYSTEMS = (
    "linear_vdsd, si, sa, target, nn1, nn2, nn1_other, nn_field, target_field, pmc_lpc, nn_shared, si_unsupervised, sat"
)
FILES = {
    "recipe.yaml": "sample_rate: 8000\ntrain: train\ntest: test\nlexicon: lexiconp.txt\n"
    "noisy_test: {field: noisy, road_6: {data: noisy, noise: road, snr: 6, group: B}}\n"
    "train_speeds: [1, 1.1]\nadapt_utterances: 2\nnoises: [car]\nseen_noises: [car]\nsnrs: [7]\nfield_snrs: [8, 20]\n"
    f"systems: [{SYSTEMS}]\n",
    "lexiconp.txt": "# in another letter case than the text\n!SIL 1.0 SIL\n"
    + "".join(f"{word.upper()} 1.0 {' '.join(sounds)}\n" for word, sounds in SPELLINGS.items()),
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
    for name, change in (("test", ("\n", " !SIL\n")), ("train", (" zero", " nought", 2))):
        text = root / "mine" / name / "text"
        text.write_text(text.read_text().replace(*change))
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
    assert rates["pmc_lpc", "field_8-20", "nan"] < rates["si", "field_8-20", "nan"]
    assert rates["target_field", "field_8-20", "nan"] < rates["si", "field_8-20", "nan"] / 2
    assert rates["si_unsupervised", "car", "7"] < rates["si", "car", "7"]
    assert rates["linear_vdsd", "field", "nan"] < rates["si", "field", "nan"]
    assert re.search(r"nn1 is better than sa +held", (exp / "RESULTS").read_text())
    assert (exp / "plots/section_3_2_3.pdf").exists()


def test_a_claim_that_fails_is_not_stated():
    scores = [
        Score(name, "car", 7, {f"u{n}": [5, errors, 0, 0] for n in range(9)})
        for name, errors in (("nn1", 2), ("sa", 1))
    ]
    text = furui_tables(scores, {"nn1": Training(("car",), (7,), False)})[-1].render()
    assert "did not hold" in text and "nn1 is better" not in text


def test_the_tables_say_what_they_are(exp):
    header, *rows = (
        re.split(r"  +", line) for line in (exp / "RESULTS").read_text().strip().split("\n\n")[-1].splitlines()[1:]
    )
    summary = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    assert {"field", "group B", "field mixtures"} <= set(header)
    assert summary["linear_vdsd"]["given"] == "speaker, oracle noise level"
    assert error_rates(exp)["si", "road", "6"] == error_rates(exp)["si", "field", "nan"]
    compared = run("utils/compare.py", "--format=csv", exp / "si", exp / "sat").stdout.splitlines()
    assert compared[1].split(",")[-1] == summary["si"]["all noises"].split()[0]
    assert "4 of 720 words are not in the lexicon" in "".join(log.read_text() for log in exp.glob("log/*prepare_lang*"))


def test_any_system_serves_the_command_with_any_words(exp, tmp_path):
    data = exp.parent.parent / "data/mine/test_car_7"
    for system in ("sat", "nn1"):
        assert (
            hushmm("recognize", "--model", exp / system, data).stdout
            == (exp / system / "decode_test_car_7/hyp.txt").read_text()
        )
    clean = data.with_name("test")
    assert "--speaker" in refusal("recognize", "--model", exp / "nn1", next(clean.glob("wav/*")))
    (tmp_path / "lexicon").write_text(FILES["lexiconp.txt"].replace("ONE", "WON") + "UNSAID 1.0 x y z\n")
    write_arpa(tmp_path / "lm", word_loop("won" if word == "one" else word for word in SPELLINGS))
    before = hushmm("recognize", "--model", exp / "sat", clean).stdout
    after = hushmm("recognize", "--model", exp / "sat", f"--lexicon={tmp_path}/lexicon", f"--arpa={tmp_path}/lm", clean)
    assert after.stdout == before.replace("ONE", "WON") != before
    assert "WARNING" not in after.stderr


def test_a_new_word_retrains_nothing(exp, tmp_path):
    root = copy_run(exp.parent.parent, tmp_path)
    (root / "mine/lexiconp.txt").write_text(FILES["lexiconp.txt"] + f"TOO 0.01 {' '.join(SPELLINGS['two'])}\n")
    log = run_recipe(root, "--systems", "sa", "--stage", "3", name="mine").stderr
    assert "make_graph" in log and "train_" not in log and "adapt_model" not in log
    (root / "mine/other.txt").write_text(FILES["lexiconp.txt"] + f"ONE 0.01 {' '.join(SPELLINGS['two'])}\n")
    (root / "mine/recipe.yaml").write_text(
        FILES["recipe.yaml"].replace("lexicon:", "lexicon: other.txt\ntrain_lexicon:")
    )
    assert "make_graph" in run_recipe(root, "--systems", "sa", "--stage=3", "--stop-stage=3", name="mine").stderr


def test_a_faster_copy_is_a_shorter_utterance_of_a_new_speaker(exp):
    folder = exp.parent.parent / "data/mine/train_sp"
    run("utils/validate_data_dir.py", folder)
    seconds, speakers = (read_mapping(folder / name) for name in ("utt2dur", "utt2spk"))
    assert float(seconds["bass-train-000"]) / float(seconds["sp1.1-bass-train-000"]) == pytest.approx(1.1, abs=0.01)
    assert speakers["sp1.1-bass-train-000"] == "sp1.1-bass"


@pytest.fixture(scope="module")
def page(exp):
    """The report at a phone's width, with everything unfolded. It must ask for nothing but itself."""
    need(shutil.which("chromium"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
        flags += ["--autoplay-policy=no-user-gesture-required"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 390, "height": 800})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((exp / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        yield page
        assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_the_report_plays_one_sound_at_a_time(page):
    seconds = page.evaluate(
        "Promise.all([...document.querySelectorAll('audio')].map(sound => new Promise(done => {"
        "sound.onloadedmetadata = () => done(sound.duration); sound.onerror = () => done(0); sound.load() })))"
    )
    assert len(seconds) >= 5 and min(seconds) > 1
    first, second = page.locator("audio").all()[:2]
    for sound in (first, second):
        sound.evaluate("sound => sound.play()")
    assert [sound.evaluate("sound => sound.paused") for sound in (first, second)] == [True, False]


def test_the_report_fits_a_phone_and_keeps_labels_and_words_in_line(page):
    assert HTML in page.inner_text("body") and page.title() == "mine"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert min(page.evaluate("[...document.images].map(image => image.naturalWidth)")) > 300
    summary = page.locator(".scroll").first
    assert summary.evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 100
    assert 0 <= summary.locator(".label").nth(1).bounding_box()["x"] < 20
    for table in page.locator(".transcripts").all():
        assert len(set(table.evaluate("table => [...table.rows].map(row => row.cells.length)"))) == 1


def test_the_reader_chooses_the_systems_to_plot(page):
    def is_drawn(number):
        return page.locator(f"svg .system{number}").first.evaluate("part => getComputedStyle(part).display != 'none'")

    for number in (1, 2):
        page.check(f"#show{number}")
    assert is_drawn(1) and is_drawn(2)
    page.uncheck("#show1")
    assert not is_drawn(1) and is_drawn(2)


def test_the_report_marks_the_fewest_errors(page):
    cells = page.locator("table").first.evaluate(
        "table => [...table.rows].slice(1).map(row => [row.cells[1].innerText, row.cells[1].title])"
    )
    fewest = min(float(text) for text, _ in cells if text != "-")
    assert all(title.startswith("p = ") == (text == f"{fewest:.1f}") for text, title in cells)
    marks = page.eval_on_selector_all("td[title]", "cells => cells.map(cell => [cell.title, cell.className])")
    assert marks and all(name.endswith("clear") == (float(title.split()[2]) < 0.05) for title, name in marks)


def test_a_lead_is_significant_only_if_it_holds_against_every_system():
    def leads(*errors):
        counts = [{f"u{n}": [5, n % 4 + each(n), 0, 0] for n in range(40)} for each in errors]
        return by_snr("", "", {"car": [Score(str(n), "car", 0, own) for n, own in enumerate(counts)]}).leads

    steady, worse, hardly = (lambda n: 0), (lambda n: n % 3 == 0), (lambda n: n == 0)
    assert leads(worse, steady) == {(2, 2): 0, (2, 3): 0}
    assert leads(worse, steady, hardly)[2, 2] > 0.05


def test_the_reports_settings_make_the_same_systems(page, exp, tmp_path):
    shown = page.evaluate(
        "[...document.querySelectorAll('pre')].map(pre => [pre.previousSibling.innerText, pre.innerText])"
    )
    confs = {name.removesuffix(".conf"): text for name, text in shown}
    assert "--train-noises=car\n" in confs["nn1"] and "--train-noises=helicopter\n" in confs["nn2"]
    assert "--recording=generated:car" in confs["noise_car"]
    shutil.copytree(exp.parent.parent / "mine", tmp_path / "mine")
    names = SYSTEMS.split(", ")
    for name in names:
        (tmp_path / f"mine/conf/pasted_{name}.conf").write_text(confs[name])
    pasted = " ".join(f"pasted_{name}" for name in names)
    run("utils/configure.py", f"--recipe={tmp_path}/mine", f"--out={tmp_path}", f"--systems={pasted}")
    for name in names:
        for path in (exp / "conf" / name).rglob("*.conf"):
            assert (tmp_path / f"exp/mine/conf/pasted_{path.relative_to(exp / 'conf')}").read_text() == path.read_text()
