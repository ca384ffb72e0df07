"""Speed, memory and quality of enhancement, against noisereduce."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import noisereduce
import numpy as np
import soundfile

import hushmm
from hushmm.base import Array
from hushmm.compensation.pmc import PmcOptions, compose
from hushmm.enhancement.estimators import EstimatorOptions, make_estimator, resynthesise
from hushmm.enhancement.posteriors import PosteriorOptions, gaussian_posteriors
from hushmm.io.audio import read_audio
from hushmm.io.media.folders import audio_files
from hushmm.io.models import load_model
from hushmm.io.utterances import read_utterances
from hushmm.models import EVERYONE, CepstralHmms
from hushmm.parallel import map_in_processes
from hushmm.recipe.layout import Table
from hushmm.signal.cepstrum import power_to_cepstra
from hushmm.signal.quality import pesq, stoi
from hushmm.signal.resampling import resample
from hushmm.signal.stft import power_of, stft
from timing import DATA, EXP, HEADER, WORK, of_call, of_process, row

CONDITION = "test_factory1_6"
PEER = "noisereduce"
PEER_COMMAND = """import sys, pathlib, soundfile, noisereduce
source, target = map(pathlib.Path, sys.argv[1:])
for path in sorted(source.glob("*.wav")) or [source]:
    samples, rate = soundfile.read(path, dtype="float32")
    soundfile.write(target / path.name, noisereduce.reduce_noise(samples, rate), rate)"""


def _utterances() -> list[Array]:
    return [audio.samples for _, audio in read_utterances(DATA / CONDITION)]


def _file(seconds: int, rate: int) -> Path:
    path, piece = WORK / f"{seconds}s_{rate}.wav", resample(np.hstack(_utterances()), 8000, rate)
    with soundfile.SoundFile(path, "w", rate, 1, "PCM_16") as sound:
        for start in range(0, seconds * rate, len(piece)):
            sound.write(piece[: seconds * rate - start])
    return path


def _fft_only(samples: Array) -> None:
    for block in np.array_split(samples[: len(samples) // 128 * 128].reshape(-1, 128), 300):
        np.fft.irfft(np.fft.rfft(np.hstack([block, block]), norm="forward"))


def enhancement(corpora: Path) -> Iterator[Table]:
    out, short, rows = WORK / "out", _utterances(), [HEADER]
    out.mkdir(exist_ok=True)

    def commands(task: str, source: Path, repeats: int) -> list[str]:
        ours = of_process("hushmm", "enhance", source, out, repeats=repeats)
        return row(
            f"command, {task}", PEER, ours, of_process(sys.executable, "-c", PEER_COMMAND, source, out, repeats=repeats)
        )

    def calls(task: str, clips: list[Array], rate: int, peer: str, theirs: Callable[..., object]) -> list[str]:
        ours = of_call(lambda: [hushmm.enhance(clip, rate) for clip in clips])
        return row(
            f"call, {task}", peer, ours, of_call(lambda: [theirs(clip, rate) for clip in clips], 1 + (rate == 8000))
        )

    for rate in (8000, 16000, 48000):
        path, task = _file(600, rate), f"10 min at {rate // 1000} kHz"
        rows += [
            calls(task, [read_audio(path).samples], rate, PEER, noisereduce.reduce_noise),
            commands(task, path, 1 + (rate == 8000)),
        ]
    rows += [
        calls(
            "10 min at 8 kHz", [read_audio(_file(600, 8000)).samples], 8000, "FFT only", lambda clip, _: _fft_only(clip)
        ),
        calls("60 short files", short, 8000, PEER, noisereduce.reduce_noise),
        commands("60 short files", DATA / CONDITION / "wav", 2),
        commands("3 s", _file(3, 8000), 3),
        commands("1 h at 8 kHz", _file(3600, 8000), 1),
    ]
    long = of_process("hushmm", "enhance", _file(3 * 3600, 48000), out)
    rows.append(["command, 3 h at 48 kHz", "-", f"{long.seconds:.3f}", "-", "-", f"{long.megabytes:.0f}", "-"])
    for path in [*WORK.glob("*.wav"), *out.iterdir()]:
        path.unlink()
    yield Table("hushmm enhance, on one core", rows, 2)


def paper(corpora: Path) -> Iterator[Table]:
    speech, noise = (load_model(EXP / name, CepstralHmms) for name in ("linear_visi", f"noise_hmm/{CONDITION}"))
    clips, framing = _utterances(), speech.features.framing()

    def pipeline(estimator: str) -> None:
        model = compose(speech.speakers[EVERYONE], noise.speakers[EVERYONE], PmcOptions())
        estimate = make_estimator(model, EstimatorOptions(estimator))
        for clip in clips:
            power = power_of(stft(clip, framing))
            posteriors = gaussian_posteriors(model, power_to_cepstra(power), PosteriorOptions())
            resynthesise(clip, estimate(power, posteriors), framing)

    theirs = of_call(lambda: [noisereduce.reduce_noise(clip, 8000) for clip in clips], 3)
    rows = [
        row(f"calls, {name}, 60 files", PEER, of_call(partial(pipeline, name), 3), theirs)
        for name in ("linear", "mmse")
    ]
    yield Table("The paper's pipeline, from composition to waveform", [HEADER, *rows], 2)


def _scores(pair: tuple[Array, Array, int]) -> list[tuple[float, float]]:
    clean, noisy, rate = pair
    outputs = (noisy, noisereduce.reduce_noise(noisy, rate), hushmm.enhance(noisy, rate))
    return [(pesq(clean, output, rate), stoi(clean, output, rate)) for output in outputs]


def quality(corpora: Path) -> Iterator[Table]:
    digits = {key: audio.samples for key, audio in read_utterances(DATA / "test")}
    sets = {
        "digit protocol": [
            (digits[key], *audio) for folder in sorted(DATA.glob("test_*_*")) for key, audio in read_utterances(folder)
        ],
        "clean digits": [(samples, samples, 8000) for samples in digits.values()],
    }
    if sentences := {path.stem: read_audio(path).samples for path in audio_files(corpora / "noizeus/clean")}:
        noisy = [path for path in audio_files(corpora / "noizeus") if path.parent.name != "clean"]
        sets["NOIZEUS"] = [(sentences[path.stem.partition("_")[0]], *read_audio(path)) for path in noisy]
        sets["clean NOIZEUS"] = [(samples, samples, 8000) for samples in sentences.values()]
    rows = [["set", "files", "unprocessed", PEER, "hushmm"]]
    for name, pairs in sets.items():
        scores = np.array(list(map_in_processes(_scores, pairs)))
        scores = scores[np.isfinite(scores).all(axis=(1, 2))]
        rows.append([name, str(len(scores)), *("{:.2f} / {:.3f}".format(*mean) for mean in scores.mean(axis=0))])
    yield Table("PESQ / STOI with the default settings", rows)
