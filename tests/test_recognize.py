import os
import shutil
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile

import hushmm as library
from digit_strings import DIGITS, join_tokens
from helpers import hiss, hushmm, refusal, run, speech
from hushmm.cli.recognize import transcribe
from hushmm.io.conf import Setting
from hushmm.io.datadir import read_transcripts
from hushmm.io.loading import load_transcriber
from hushmm.io.utterances import read_utterances
from hushmm.recognition.levels import levelled, parts_by_noise
from hushmm.recognition.scoring import count_errors
from hushmm.signal.resampling import resample
from synthesiser import Voice, say

DITHER = hiss(16000, -96, 5)
CHANGES = {
    "dither before": lambda samples: np.append(DITHER, samples),
    "a little dither at both ends": lambda samples: np.concatenate([DITHER[:3000], samples, DITHER[:3000]]),
    "a faint tail": lambda samples: np.append(samples, np.tile(samples[:3000], 5) / 30),
    "a jump up": lambda samples: np.append(samples[:15000] / 10, samples[15000:]),
    "a jump down": lambda samples: np.append(samples[:15000], samples[15000:] / 10),
}


def test_a_faint_tail_that_flutters_is_not_a_part_of_its_own():
    noisy = (clean := speech(8000)) + hiss(len(clean), -36)
    tail = hiss(16000, -66) * np.where(np.arange(16000) % 3200 < 800, 2.2, 1)
    runs = np.append(noisy[: len(noisy) // 80 * 80], tail).reshape(-1, 80)
    (rows,) = parts_by_noise(levelled(runs))
    assert rows.max() == pytest.approx(len(noisy) // 80, abs=5)


@pytest.fixture
def utterance(tiny):
    """Noisy samples at 8 kHz, and their words."""
    key, (samples, _) = next(read_utterances(tiny / "data/tiny/test_car_6"))
    return samples, read_transcripts(tiny / "data/tiny/test/text")[key]


@pytest.fixture
def model(tiny):
    return tiny / "exp/tiny/vts"


@pytest.mark.parametrize("system", ["vts", "robust"])
def test_recognition_needs_no_particular_rate_level_or_silence(tiny, tmp_path, system):
    key, (samples, _) = next(read_utterances(tiny / "data/tiny/test"))
    words, model = read_transcripts(tiny / "data/tiny/test/text")[key], tiny / "exp/tiny" / system
    soundfile.write(tmp_path / "a b.flac", 0.1 * resample(samples[3200:-3200], 8000, 44100), 44100)
    soundfile.write(tmp_path / "hiss.wav", hiss(32000, -30), 8000)
    soundfile.write(tmp_path / "silence.wav", np.zeros(8000), 8000)
    printed = hushmm("recognize", "--model", model, "--ctm", tmp_path / "ctm", tmp_path).stdout
    assert printed == f"a_b {' '.join(words)}\nhiss\nsilence\n"
    assert [line.split()[4] for line in (tmp_path / "ctm").read_text().splitlines()] == words

    found = library.recognize(np.pad(np.tile(samples, 9), (80000, 0)), 8000, model=model)
    assert [word.text for word in found] == words * 9
    assert found[0].start == pytest.approx(10.4, abs=0.15)
    assert found[-1].start + found[-1].duration == pytest.approx(10 + 9 * len(samples) / 8000 - 0.4, abs=0.2)


def test_a_voice_higher_than_any_in_training_is_recognised(tiny, rng):
    samples = join_tokens([say(word, Voice(240, 1.35, 1.0, 0.2), 8000, rng) for word in DIGITS], 8000, rng)

    def errors(*overrides):
        transcriber = load_transcriber(tiny / "exp/tiny/vts", overrides=overrides)
        return count_errors({"a": DIGITS}, {"a": [word.text for word in transcriber([samples], 8000)]})[0, 1:].sum()

    assert errors() <= 1 < errors(Setting("warps", "", "test"))


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("system", ["vts", "robust"])
def test_quiet_stretches_and_jumps_are_not_taken_for_the_noise(tiny, utterance, system, change):
    samples, words = utterance
    found = library.recognize(CHANGES[change](samples), 8000, model=tiny / "exp/tiny" / system)
    assert [word.text for word in found] == words


def test_a_jump_is_undone_and_steady_audio_is_left_whole(utterance):
    runs = utterance[0][:30000].reshape(-1, 80)
    assert levelled(runs) is runs
    assert [len(rows) for rows in parts_by_noise(runs)] == [len(runs)]
    mended = levelled(np.vstack([runs[:190], runs[190:] / 10]))
    assert np.abs(20 * np.log10(mended.std(axis=1) / runs.std(axis=1))).max() < 3


def test_bursts_of_noise_give_no_words(model, rng):
    bursts = np.convolve(np.arange(32000) % 1100 == 0, np.exp(-np.arange(900) / 200))[:32000] * (
        np.arange(32000) % 16000 < 9000
    )
    thuds = np.convolve(rng.standard_normal(32000) * bursts, np.hanning(9), "same")
    samples = 0.05 * thuds + hiss(32000, -55)
    assert load_transcriber(model, overrides=[Setting("min_evidence", "0", "test")])([samples.astype("f")], 8000)
    assert library.recognize(samples, 8000, model=model) == []


@pytest.mark.parametrize("first", [0, 1, -1])
def test_speech_is_found_on_any_channel_of_standard_input(model, utterance, tmp_path, first):
    samples, words = utterance
    soundfile.write(tmp_path / "a.flac", np.column_stack([first * samples, samples]), 8000)
    printed = hushmm("recognize", "--model", model, "-", input=(tmp_path / "a.flac").read_bytes(), text=False).stdout
    assert printed.decode().split() == ["stdin", *words]
    chosen = hushmm("recognize", "--model", model, "--channel=0", tmp_path / "a.flac").stdout
    assert chosen.split() == ["a", *(words if first else [])]


def test_a_bad_file_costs_only_itself(model, utterance, tmp_path):
    samples, words = utterance
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.wav").write_text("not audio")
    soundfile.write(tmp_path / "in/b.wav", samples, 8000)
    done = hushmm("recognize", "--model", model, "--ctm", tmp_path / "ctm", tmp_path / "in", ok=False)
    assert done.stdout.split() == ["b", *words]
    assert "a.wav: not readable as audio" in done.stderr
    assert [line.split()[4] for line in (tmp_path / "ctm").read_text().splitlines()] == words


def test_ctm_times_of_segments_count_from_the_recording(model, utterance, tmp_path):
    samples, words = utterance
    soundfile.write(tmp_path / "call.wav", np.tile(samples, 2), 8000)
    half = len(samples) / 8000
    (tmp_path / "wav.scp").write_text(f"call {tmp_path}/call.wav\n")
    (tmp_path / "segments").write_text(f"al-1 call {half} -1\nzoe-1 call 0 {half}\n")
    printed = hushmm("recognize", "--model", model, "--ctm", tmp_path / "ctm", tmp_path).stdout
    assert [line.split() for line in printed.splitlines()] == [["al-1", *words], ["zoe-1", *words]]
    rows = [line.split() for line in (tmp_path / "ctm").read_text().splitlines()]
    assert {tuple(row[:2]) for row in rows} == {("call", "1")}
    assert float(rows[len(words)][2]) == pytest.approx(float(rows[0][2]) + half, abs=0.02)
    (tmp_path / "reco2file_and_channel").write_text("call sw02001 B\n")
    assert hushmm("recognize", "--model", model, "--ctm=-", tmp_path).stdout.startswith("sw02001 B 0.")


def test_the_command_and_the_call_give_one_nbest_list_with_confidences(model, utterance, tmp_path):
    samples = np.tile(utterance[0] + hiss(len(utterance[0]), -24), 5)  # two pieces, in doubt
    soundfile.write(tmp_path / "a.wav", samples, 8000, "FLOAT")
    listed = library.recognize_nbest(samples, 8000, 4, model=model)
    best = library.recognize(samples, 8000, model=model)
    assert listed[0] == ([word._replace(confidence=pytest.approx(word.confidence)) for word in best], 0)
    assert len({tuple(word.text for word in words) for words, _ in listed}) == 4
    assert [score for _, score in listed] == sorted((score for _, score in listed), reverse=True)
    assert 0 < min(word.confidence for word in listed[0].words) < 0.99
    printed = hushmm("recognize", "--model", model, "--nbest=4", "--ctm=-", tmp_path / "a.wav").stdout
    rows = [[f"a-{n}", word.text, f"{word.confidence:.2f}"] for n, each in enumerate(listed, 1) for word in each.words]
    assert [[row[0], *row[4:]] for row in map(str.split, printed.splitlines())] == rows
    assert library.recognize_nbest(np.zeros(8000), 8000, 4, model=model) == [([], 0)]
    assert "1 to 1000" in refusal("recognize", "--model", model, "--nbest=-1", tmp_path / "a.wav")


def test_lattices_replace_no_file_of_the_users(model, tmp_path):
    soundfile.write(tmp_path / "a.wav", speech(8000), 8000)
    for _ in range(2):
        hushmm("recognize", "--model", model, "--lattices", tmp_path, tmp_path / "a.wav")
    (tmp_path / "words.txt").write_text("mine")
    assert "words.txt exists" in refusal("recognize", "--model", model, "--lattices", tmp_path, tmp_path / "a.wav")


def test_memory_does_not_grow_with_the_recording(model, utterance, tmp_path):
    piece, peaks = np.repeat(resample(utterance[0], 8000, 48000)[:, None], 2, axis=1), []
    for copies in (10, 10, 40):  # the first run loads the libraries
        soundfile.write(tmp_path / "long.wav", np.tile(piece, (copies, 1)), 48000)
        tracemalloc.start()
        transcribe(load_transcriber(model), str(tmp_path / "long.wav"), f"ark,t:{tmp_path}/text", "")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


def test_numba_needs_no_place_for_its_cache(tmp_path):
    script = "from hushmm.hmm.jit import Kernel\ndef twice(x): return 2 * x\nprint(Kernel(twice)(10**6, 21))"
    # Code that comes from no file has nowhere to be cached, as in a read-only installation.
    assert run(sys.executable, "-c", script, env=os.environ | {"HOME": str(tmp_path)}).stdout == "42\n"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.replace("sample_frequency: 8000", "sample_frequency: 8"), "sample rate must be between"),
        (lambda text: text.replace("sample_frequency: 8000", "sample_frequency: 0"), "sample rate must be between"),
        (lambda text: text.replace("sample_frequency: 8000", "sample_frequency: 8k"), "expected int, not '8k'"),
        (lambda text: text.replace("num_ceps: 23", "num_ceps: 13"), "do not fit"),
        (lambda text: text[: text.index("  decoding:")], "cut short"),
        (lambda text: text[:-3], "cut short"),
    ],
)
def test_an_edited_or_cut_model_is_refused(model, tmp_path, edit, cause):
    shutil.copytree(model, tmp_path / "model", ignore=shutil.ignore_patterns("decode_*"))
    (tmp_path / "model/model.yaml").write_text(edit((model / "model.yaml").read_text()))
    line = refusal("recognize", "--model", tmp_path / "model", "absent.wav")
    assert "model.yaml" in line and cause in line
