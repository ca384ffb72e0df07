"""Speed and memory of enhancement, beside the peers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

import hushmm
from development import wideband_sets
from hushmm.base import Array
from hushmm.compensation.pmc import PmcOptions, compose
from hushmm.enhancement.estimators import EstimatorOptions, make_estimator, resynthesise
from hushmm.enhancement.models import CepstralHmms
from hushmm.enhancement.posteriors import PosteriorOptions, gaussian_posteriors
from hushmm.features.cepstrum import power_to_cepstra
from hushmm.io.audio import read_audio
from hushmm.io.models import load_model
from hushmm.io.utterances import read_utterances
from hushmm.recipe.table import Table
from hushmm.recognition.speakers import EVERYONE
from hushmm.signal.resampling import resample
from hushmm.signal.stft import power_of, stft
from peer_enhancers import peers
from systems import OURS, enhancer_commands
from timing import DATA, EXP, HEADER, WORK, of_call, of_process, row

CONDITION = "test_factory1_6"
PEER = "noisereduce"


def _utterances() -> list[Array]:
    return [audio.samples for _, audio in read_utterances(DATA / CONDITION)]


def _file(corpora: Path, seconds: int, rate: int, channels: int = 1) -> Path:
    """Wideband sentences in noise. Further channels hold the same, a second later each."""
    piece = resample(np.hstack([pair.noisy for pair in wideband_sets(corpora)["backgrounds"]]), 16000, rate)
    piece = np.column_stack([np.roll(piece, rate * channel) for channel in range(channels)]) / np.abs(piece).max() / 2
    path = WORK / f"{seconds}s_{rate}.wav"
    with soundfile.SoundFile(path, "w", rate, channels, "PCM_16") as sound:
        for start in range(0, seconds * rate, len(piece)):
            sound.write(piece[: seconds * rate - start])
    return path


def enhancement(corpora: Path) -> Iterator[Table]:
    out = WORK / "out"
    commands = enhancer_commands(corpora)
    out.mkdir(exist_ok=True)
    sources = {f"10 min, {rate // 1000} kHz": _file(corpora, 600, rate) for rate in (8000, 16000, 48000)}
    sources |= {"3 s, 16 kHz": _file(corpora, 3, 16000), "60 files, 8 kHz": DATA / CONDITION / "wav"}
    rows = [["system", *sources]]
    for name, command in commands.items():
        repeats = 5 if name in (*OURS, PEER) else 1
        costs = [of_process(*command(source, out), repeats=repeats) for source in sources.values()]
        rows.append([name, *(f"{cost.seconds:.2f}" for cost in costs)])
    yield Table("Seconds for the whole command, on one core", rows)

    rows = [["system", *list(sources)[:3]]]
    calls = {name: partial(hushmm.enhance, model=model) for name, model in OURS.items()} | {PEER: peers(corpora)[PEER]}
    for name, call in calls.items():
        rows.append(
            [name, *(f"{of_call(partial(call, *read_audio(path))).seconds:.2f}" for path in list(sources.values())[:3])]
        )
    yield Table("Seconds for the Python call", rows)

    long = _file(corpora, 3 * 3600, 48000, channels=2)
    costs = [of_process(*commands[name](long, out)) for name in OURS]
    costs += [of_process("hushmm", "recognize", "--model", EXP / system, long) for system in ("vts", "robust")]
    names = [*OURS, "hushmm recognize, vts", "hushmm recognize, robust"]
    rows = [[name, f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}"] for name, cost in zip(names, costs, strict=True)]
    for path in [*WORK.glob("*.wav"), *out.iterdir()]:
        path.unlink()
    yield Table("Three hours of 48 kHz stereo", [["command", "seconds", "peak MB"], *rows])


def paper(corpora: Path) -> Iterator[Table]:
    speech, noise = (
        load_model(EXP / name, CepstralHmms) for name in ("linear_visi/speech_hmm", f"noise_hmm/{CONDITION}")
    )
    clips = _utterances()
    framing = speech.features.framing()

    def pipeline(estimator: str) -> None:
        model = compose(speech.speakers[EVERYONE], noise.speakers[EVERYONE], PmcOptions())
        estimate = make_estimator(model, EstimatorOptions(estimator))
        for clip in clips:
            power = power_of(stft(clip, framing))
            posteriors = gaussian_posteriors(model, power_to_cepstra(power), PosteriorOptions())
            resynthesise(clip, estimate(power, posteriors), framing)

    theirs = of_call(lambda: [peers(corpora)[PEER](clip, 8000) for clip in clips], 3)
    rows = [
        row(f"calls, {name}, 60 files", PEER, of_call(partial(pipeline, name), 3), theirs)
        for name in ("linear", "mmse")
    ]
    yield Table("The paper's pipeline, from composition to waveform", [HEADER, *rows], 2)
