"""The sound of every enhancer on the test sets. Nothing is chosen on these."""

import math
import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.io.audio import read_audio
from hushmm.io.media.folders import audio_files
from hushmm.parallel import map_in_processes
from hushmm.recipe.table import Table
from hushmm.signal.quality import pesq, si_sdr, stoi
from hushmm.signal.resampling import resample
from systems import OURS, Command, enhanced, enhancer_commands, scores_of
from timing import DATA, WORK

Pairs = list[tuple[Path, Path]]  # clean, and noisy
MOST_PEER_FILES = 1000  # on a larger set they would take most of an hour
DNSMOS_FILES = 50  # of each set, evenly spaced: it takes far longer than the other scores


def _same_names(clean: Path, noisy: Path) -> Pairs:
    return [(clean / path.name, path) for path in audio_files(noisy)] if noisy.is_dir() else []


def test_sets(corpora: Path) -> dict[str, Pairs]:
    voicebank = _same_names(corpora / "voicebank/clean_testset_wav", corpora / "voicebank/noisy_testset_wav")
    dns = _same_names(corpora / "dns2020/clean", corpora / "dns2020/noisy")
    noizeus = [
        (corpora / f"noizeus/clean/{path.stem[:4]}.wav", path) for path in sorted(corpora.glob("noizeus/*dB/*.wav"))
    ]
    digits = [
        pair for folder in sorted(DATA.glob("test_*_*")) for pair in _same_names(DATA / "test/wav", folder / "wav")
    ]
    sets = {"VoiceBank-DEMAND": voicebank, "DNS 2020": dns, "NOIZEUS": noizeus, "Digit protocol": digits}
    references = (sorted({clean for clean, _ in pairs}) for pairs in sets.values())
    sets["Clean speech"] = [(path, path) for paths in references for path in paths[:: len(paths) // 30 or 1][:30]]
    sets["Every seventh file of the digit protocol"] = digits[::7]
    return {name: pairs for name, pairs in sets.items() if pairs}


def _dnsmos(samples: Array, rate: int) -> float:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from speechmos import dnsmos

    return float(dnsmos.run(resample(samples, rate, 16000).clip(-1, 1), 16000)["ovrl_mos"])


def _scores(job: tuple[Path, Path, bool]) -> list[float]:
    clean, rate = read_audio(job[0])
    found, _ = read_audio(job[1])
    rated = _dnsmos(found, rate) if job[2] else math.nan
    return [pesq(clean, found, rate), stoi(clean, found, rate), si_sdr(clean, found), rated]


def _measure(command: Command | None, pairs: Pairs) -> Array:
    """The four scores of each pair."""
    source = WORK / "quality/noisy"
    shutil.rmtree(source.parent, ignore_errors=True)
    source.mkdir(parents=True)
    for number, (_, noisy) in enumerate(pairs):
        (source / f"{number}.wav").symlink_to(noisy.absolute())
    folder = enhanced(command, source, WORK / "quality/enhanced")
    step = -(-len(pairs) // DNSMOS_FILES)
    jobs = [(clean, folder / f"{number}.wav", number % step == 0) for number, (clean, _) in enumerate(pairs)]
    scores = np.array(list(map_in_processes(_scores, jobs)))
    shutil.rmtree(source.parent)
    return scores


def quality(corpora: Path) -> Iterator[Table]:
    for name, pairs in test_sets(corpora).items():
        commands: dict[str, Command | None] = {"unprocessed": None, **enhancer_commands(corpora)}
        if len(pairs) > MOST_PEER_FILES:
            commands = {system: commands[system] for system in ("unprocessed", *OURS)}
        audio = [path for pair in pairs for path in pair]
        scores = np.array([scores_of(s, name, audio, partial(_measure, commands[s], pairs)) for s in commands])
        scores = scores[:, np.isfinite(scores[..., :2]).all(axis=(0, 2))]
        rows = [
            [system, *"{:.2f} {:.3f} {:.1f} {:.2f}".format(*mean).split()]
            for system, mean in zip(commands, np.nanmean(scores, axis=1), strict=True)
        ]
        title = f"{name}: the {scores.shape[1]} of {len(pairs)} files that every system has a score for"
        yield Table(title, [["system", "PESQ", "STOI", "SI-SDR", "DNSMOS"], *rows])
