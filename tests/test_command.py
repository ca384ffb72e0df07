import io
import os
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile

import hushmm as library
from helpers import HUSHMM, hiss, hushmm, refusal, run, speech
from hushmm.cli import accounts, enhance
from hushmm.enhancement.options import EnhanceOptions
from hushmm.io.streams import read_mapping
from hushmm.io.utterances import read_utterances
from hushmm.signal.mixing import level_db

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


def test_loud_output_is_turned_down_with_a_word(tmp_path):
    soundfile.write(tmp_path / "in.wav", (30 * NOISY).clip(-1, 1), 16000)
    assert "turned down" in hushmm("enhance", tmp_path / "in.wav", tmp_path / "out.wav").stderr
    assert np.sum(np.abs(soundfile.read(tmp_path / "out.wav")[0]) > 0.998) < 5


def test_pipes_a_noise_range_and_the_plot(noisy, tmp_path):
    piped = hushmm(
        "enhance", "--noise=0-0.35", "--plot", tmp_path / "p.png", "-", "-", input=noisy.read_bytes(), text=False
    )
    expected = library.enhance(NOISY, 16000, noise=NOISY[:5600])
    np.testing.assert_allclose(soundfile.read(io.BytesIO(piped.stdout))[0], expected, atol=3e-3)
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
    command = [*HUSHMM, "enhance", "--estimator=mmse"]
    process = subprocess.Popen([*command, tmp_path / "in.wav", tmp_path / "out/a.wav"])
    while not list(tmp_path.glob("out/.*")) and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(how)
    assert process.wait() == 130
    assert not list((tmp_path / "out").iterdir())


def test_a_folder_run_accounts_for_every_file(noisy, tmp_path):
    source, elsewhere = tmp_path / "in", tmp_path / "elsewhere"
    for path in (source / ".Trash/old.wav", source / "memo", elsewhere / "linked.wav"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(noisy.read_bytes())
    (source / "notes.docx").write_text("not audio")
    (source / "linked").symlink_to(elsewhere)
    (source / "loop").symlink_to(source)
    (source / "broken.wav").symlink_to(tmp_path / "nowhere")
    (source / "list.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{noisy}\n#EXT-X-ENDLIST\n")
    message = hushmm("enhance", source, tmp_path / "out", ok=False).stderr
    for part in (
        "notes.docx: not audio",
        "list.m3u8: not audio",
        ".Trash: hidden",
        "broken.wav: the link leads nowhere",
    ):
        assert part in message
    assert "2 done, 1 failed, 3 not audio or hidden" in message
    written = {str(path.relative_to(tmp_path / "out")) for path in (tmp_path / "out").rglob("*.*")}
    assert written == {"memo.wav", "linked/linked.wav"}


def test_a_data_directory_keeps_its_other_files_and_takes_any_key(noisy, tmp_path):
    (tmp_path / "in").mkdir()
    keys = ["я" * 52, "я" * 200, "я" * 200 + "ю"]
    (tmp_path / "in/wav.scp").write_text("".join(f"{key} {noisy}\n" for key in keys))
    (tmp_path / "in/feats.scp").write_text("".join(f"{key} old.ark:1\n" for key in keys))
    for name in ("stm", "glm"):
        (tmp_path / "in" / name).write_text(name)
    hushmm("enhance", tmp_path / "in", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "stm",
        "glm",
        "wav",
        "wav.scp",
        "utt2spk",
        "spk2utt",
    }
    assert len(set(read_mapping(tmp_path / "out/wav.scp").values())) == 3
    assert [len(audio.samples) for _, audio in read_utterances(tmp_path / "out")] == [len(NOISY)] * 3


def test_a_killed_worker_ends_the_run_with_an_error(tmp_path):
    (tmp_path / "in").mkdir()
    for name in "ab":
        soundfile.write(tmp_path / f"in/{name}.wav", np.tile(NOISY, 40), 16000)
    command = [*HUSHMM, "enhance", "--nj=2", "--estimator=mmse", tmp_path / "in", tmp_path / "out"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while not (parts := list(tmp_path.glob("out/.*.part"))) and process.poll() is None:
        time.sleep(0.01)
    os.kill(int(parts[0].name.split(".")[1]), signal.SIGKILL)
    assert "ERROR: a worker process was killed" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("suffix", ["wav", "flac", "m4a"])
def test_a_failed_write_names_the_output_and_the_cause(noisy, tmp_path, suffix):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    line = refusal("enhance", noisy, tmp_path / f"out.{suffix}", preexec_fn=limit)
    assert line.endswith(f"ERROR: cannot write {tmp_path}/out.{suffix}: File too large")
    assert list(tmp_path.iterdir()) == [noisy]


def test_a_full_disk_is_called_that(noisy):
    assert refusal("enhance", noisy, Path("/dev/full")).endswith("cannot write /dev/full: No space left on device")


def test_a_long_file_shows_its_progress(noisy, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(accounts, "_FIRST_SECONDS", 0)
    enhance.main(EnhanceOptions(), str(noisy), str(tmp_path / "out.wav"))
    assert capsys.readouterr().err.startswith(f"{noisy}: 0:00:0")


def test_output_starts_before_five_seconds_of_a_pipe_have_come(tmp_path):
    soundfile.write(whole := io.BytesIO(), np.tile(NOISY, 3), 16000, format="WAV")
    data, first = whole.getvalue(), 44 + 2 * 72000
    with subprocess.Popen([*HUSHMM, "enhance", "-", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(data[:first])
        process.stdin.flush()
        begun = b""
        while len(begun) <= 44 and select.select([process.stdout], [], [], 30)[0] and process.poll() is None:
            begun += os.read(process.stdout.fileno(), 1 << 20)
        output = begun + process.communicate(data[first:])[0]
    assert len(begun) > 44
    expected = library.enhance(soundfile.read(io.BytesIO(data), dtype="float32")[0], 16000)
    assert level_db(soundfile.read(io.BytesIO(output))[0] - expected) < -75


def test_enhancing_loads_no_heavy_library_and_reports_to_nobody(noisy, tmp_path):
    script = f"{HUSHMM[2]}; import sys; print(*sys.modules)"
    environment = {"HOME": str(tmp_path / "home"), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    (tmp_path / "home").mkdir()
    loaded = run(HUSHMM[0], "-c", script, "enhance", noisy, tmp_path / "out.wav", env=environment).stdout.split()
    assert not {"torch", "numba", "scipy", "av", "kaldiio"} & set(loaded)
    assert not list((tmp_path / "home").iterdir())  # onnxruntime's telemetry would keep a device id there
