import io
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import hushmm as library
from digit_strings import DIGITS, join_tokens
from helpers import hiss, hushmm, speech
from hushmm.io.datadir import read_transcripts, read_utterances
from hushmm.io.models import load_model
from hushmm.io.tables import read_mapping
from hushmm.recognition.blind import BlindRecogniser, Transcriber
from hushmm.recognition.scoring import count_errors
from hushmm.signal.mixing import level_db
from hushmm.signal.resampling import resample
from synthesiser import Voice, say

CLEAN = speech(16000)
NOISY = CLEAN + hiss(len(CLEAN), -31)
KINDS = {f"{subtype}.wav": subtype for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "ULAW")}
KINDS |= {"deep/a b.FLAC": "PCM_24", "a.ogg": "VORBIS", "a.mp3": "MPEG_LAYER_III"}


@pytest.fixture
def noisy(tmp_path):
    soundfile.write(tmp_path / "noisy.wav", NOISY, 16000)
    return tmp_path / "noisy.wav"


def test_a_folder_keeps_every_format_and_lists_its_failures(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    for name, subtype in KINDS.items():
        soundfile.write(tmp_path / "in" / name, np.column_stack([NOISY, NOISY]), 16000, subtype)
    soundfile.write(tmp_path / "in/empty.wav", NOISY[:0], 16000)
    soundfile.write(tmp_path / "in/nan.wav", np.append(NOISY, np.nan), 16000, "FLOAT")
    (tmp_path / "in/text.wav").write_text("not audio")
    (tmp_path / "in/cut.flac").write_bytes((tmp_path / "in/deep/a b.FLAC").read_bytes()[:50000])
    message = hushmm("enhance", tmp_path / "in", tmp_path / "out", ok=False).stderr
    assert all(
        part in message
        for part in ("3 of 13 files failed", "nan.wav: the audio holds NaN", "text.wav: not readable", "cut.flac")
    )
    assert sum(path.is_file() for path in (tmp_path / "out").rglob("*")) == len(KINDS) + 1
    for name, subtype in KINDS.items():
        samples, rate = soundfile.read(tmp_path / "out" / name)
        assert (samples.shape, rate, soundfile.info(tmp_path / "out" / name).subtype) == (
            (len(NOISY), 2),
            16000,
            subtype,
        )
        assert level_db(samples[:, 1] - CLEAN) < -35


def test_an_input_is_never_overwritten(noisy, tmp_path):
    before = noisy.read_bytes()
    (tmp_path / "link.wav").symlink_to(noisy)
    for arguments in ([noisy, noisy], [noisy, tmp_path / "link.wav"], [noisy, tmp_path], [tmp_path, tmp_path]):
        assert "input" in hushmm("enhance", *arguments, ok=False).stderr
    assert noisy.read_bytes() == before


def test_loud_output_is_turned_down_with_a_word(tmp_path):
    soundfile.write(tmp_path / "in.wav", (30 * NOISY).clip(-1, 1), 16000)
    assert "turned down" in hushmm("enhance", tmp_path / "in.wav", tmp_path / "out.wav").stderr
    assert np.sum(np.abs(soundfile.read(tmp_path / "out.wav")[0]) > 0.998) < 5


def test_pipes_a_noise_range_and_the_plot(noisy, tmp_path):
    piped = hushmm(
        "enhance", "--noise=0-0.35", "--plot", tmp_path / "p.png", "-", "-", input=noisy.read_bytes(), text=False
    )
    expected = library.enhance(NOISY, 16000, noise=NOISY[:5600])
    np.testing.assert_allclose(soundfile.read(io.BytesIO(piped.stdout))[0], expected, atol=1e-3)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    assert "not a range within" in hushmm("enhance", "--noise=50-60", noisy, tmp_path / "o.wav", ok=False).stderr


def test_a_data_directory_keeps_its_segments(noisy, tmp_path):
    (tmp_path / "in").mkdir()
    tables = {"wav.scp": f"r cat {noisy} |\ns false |", "segments": "u r 0.5 1\nv s 0 1", "text": "u one\nv two"}
    for name, text in tables.items():
        (tmp_path / "in" / name).write_text(text)
    assert "s: false |" in hushmm("enhance", tmp_path / "in", tmp_path / "out", ok=False).stderr
    assert read_mapping(tmp_path / "out/text") == {"u": "one"}
    assert level_db(dict(read_utterances(tmp_path / "out"))["u"].samples - CLEAN[8000:16000]) < -33


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(tmp_path, how):
    soundfile.write(tmp_path / "in.wav", np.tile(NOISY, 40), 16000)
    command = [sys.executable, "-c", "from hushmm.cli.main import main; main()", "enhance", "--estimator=mmse"]
    process = subprocess.Popen([*command, tmp_path / "in.wav", tmp_path / "out/a.wav"])
    while not list(tmp_path.glob("out/.*")) and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(how)
    assert process.wait() == 130
    assert not list((tmp_path / "out").iterdir())


def test_a_model_from_the_users_audio(tiny, noisy, tmp_path):
    hushmm("train", "--steps=10", tiny / "data/tiny/test", tmp_path / "model")
    hushmm("enhance", "--model", tmp_path / "model", noisy, tmp_path / "out.wav")
    assert level_db(soundfile.read(tmp_path / "out.wav")[0] - CLEAN) < -35
    assert "already holds a model" in hushmm("train", noisy, tmp_path / "model", ok=False).stderr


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
    model = load_model(tiny / "exp/tiny/vts", BlindRecogniser)
    samples = join_tokens([say(word, Voice(240, 1.35, 1.0, 0.2), 8000, rng) for word in DIGITS], 8000, rng)

    def errors(warps):
        transcribe = Transcriber(replace(model, compensation=replace(model.compensation, warps=warps)))
        return count_errors({"a": DIGITS}, {"a": [word.text for word in transcribe(samples, 8000)]})[0, 1:].sum()

    assert errors(model.compensation.warps) <= 1 < errors(())
