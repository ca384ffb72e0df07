"""Stage 0: the recipe's data sets, and their noise conditions."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from hushmm.base import InputError, Options, option
from hushmm.compensation.pmc import PmcOptions
from hushmm.enhancement.estimators import EstimatorOptions
from hushmm.enhancement.posteriors import PosteriorOptions
from hushmm.io.conf import Setting, apply_settings, spell
from hushmm.recipe.description import check_name
from hushmm.recipe.experiment import CLEAN, FIELD, Condition, Experiment, condition_name
from hushmm.recipe.tasks import HERE, Argument, Ref, Source, Task
from hushmm.recognition.decoder import DecodeOptions, SilenceOptions
from hushmm.signal.noises import GENERATED

LOCAL = "local:"
SYNTHETIC = "demo"  # the one local corpus that needs no download


@dataclass(frozen=True)
class NoiseOptions(Options):
    recording: str = option("", "Audio file: in the corpora folder, the recipe's folder or the checkout.")
    snrs: tuple[float, ...] = option((-6.0, 0.0, 6.0, 12.0, 18.0), "SNRs to test at, in dB.", -100, 100)
    num_states: int = option(1, "States in this noise's HMM.", 1, 64)
    num_gaussians: int = option(1, "Gaussians in each of them.", 1, 64)


NOISE_OVERRIDES = (PmcOptions, PosteriorOptions, EstimatorOptions, SilenceOptions, DecodeOptions)


def noise_settings(run: Experiment, noise: str) -> list[Setting]:
    return run.conf(f"noise_{check_name('noise', noise)}", NoiseOptions, *NOISE_OVERRIDES, kind="noise")


def outside_file(run: Experiment, name: str) -> Source | None:
    if not name:
        return None
    path = Path(name).expanduser()
    for place in (run.recipe.folder / path, path):
        if place.exists() or path.is_absolute():
            return Source(place)
    return Source(Path(run.request.corpora) / path, public_name=name)


def training_jobs(run: Experiment) -> str | None:
    return str(run.recipe.training_jobs) if run.recipe.training_jobs > 1 else None


def recogniser_flags(run: Experiment) -> dict[str, Any]:
    lexicon, arpa = (outside_file(run, name) for name in (run.recipe.lexicon, run.recipe.arpa))
    return {"lexicon": lexicon, "arpa": arpa, "jobs": training_jobs(run)}


def _whole_set(run: Experiment, part: str, name: str, origin: str = "") -> Task:
    """A clean set named in the recipe, or the set that `origin` names, as WAV files at the recipe's rate."""
    origin = origin or getattr(run.recipe, part)
    if not origin:
        raise InputError(f"{run.recipe.folder}/recipe.yaml names no '{part}' set")
    rate = str(run.recipe.sample_rate)
    arguments: list[Argument] = [Source(run.recipe.folder / Path(origin).expanduser())]
    script = "steps/import_data.py"
    if origin.startswith(LOCAL):
        corpus = check_name("corpus", origin.removeprefix(LOCAL))
        script = f"local/prepare_{corpus}.py"
        arguments = [part] if corpus == SYNTHETIC else [Source(Path(run.request.corpora), corpus, corpus), part]
    return run.plan.add(0, script, run.data / name, *arguments, HERE, sample_frequency=rate)


def _split_set(run: Experiment, part: str, rest: bool) -> Task:
    folder, whole = run.data / (part if rest else f"{part}_adapt"), _whole_set(run, part, f"{part}_all")
    count = str(run.recipe.adapt_utterances)
    return run.plan.add(0, "steps/select_utterances.py", folder, whole, HERE, per_speaker=count, rest=spell(rest))


def data_set(run: Experiment, part: str) -> Task:
    """A clean set, less the utterances that the recipe keeps for adaptation, or at its training speeds."""
    if run.recipe.adapt_utterances and part in ("dev", "test"):
        return _split_set(run, part, rest=True)
    whole = _whole_set(run, part, part)
    if part == "train" and (speeds := run.recipe.train_speeds):
        return run.plan.add(0, "steps/perturb_speed.py", run.data / "train_sp", whole, HERE, *map(spell, speeds))
    return whole


def adaptation_set(run: Experiment) -> Task:
    if not run.recipe.adapt_utterances:
        raise InputError(f"supervised adaptation needs 'adapt_utterances' in {run.recipe.folder}/recipe.yaml")
    return _split_set(run, run.request.set, rest=False)


def noise_halves(run: Experiment, noise: str) -> Task:
    """The folder with the noise's train.wav and test.wav."""
    recording = apply_settings(NoiseOptions(), noise_settings(run, noise)).recording
    source = recording if recording.startswith(GENERATED) else outside_file(run, recording)
    if source is None:
        raise InputError(f"conf/noise_{noise}.conf needs a --recording")
    folder, rate = run.data / f"noise_{noise}", str(run.recipe.sample_rate)
    return run.plan.add(0, "steps/prepare_noise.py", folder, source, HERE, sample_frequency=rate)


def seen_noises(run: Experiment) -> list[Ref]:
    return [noise_halves(run, noise).file("train.wav") for noise in run.recipe.seen_noises]


def _mix(run: Experiment, clean: Task, name: str, noises: Iterable[str], snr: float, spread: float = 0.0) -> Task:
    """Only the test set hears the second half of a noise."""
    half = "test.wav" if clean.folder.name == "test" else "train.wav"
    recordings = [noise_halves(run, noise).file(half) for noise in noises]
    flags = {"snr": spell(snr), "snr_spread": spell(spread) if spread else None}
    return run.plan.add(0, "steps/mix_noise.py", run.data / name, clean, HERE, *recordings, options=(), **flags)


def mixed(run: Experiment, clean: Task, noise: str, snr: float) -> Condition:
    name = condition_name(clean.folder.name, noise, snr)
    return Condition(noise, snr, name, _mix(run, clean, name, [noise], snr), clean, noise_settings(run, noise))


def field_mixture(run: Experiment, clean: Task, snrs: tuple[float, float]) -> Condition:
    """Each utterance in a noise and at an SNR of its own."""
    noise = f"{FIELD}_{spell(snrs[0])}-{spell(snrs[1])}"
    name, noises = condition_name(clean.folder.name, noise, math.nan), run.request.noises or run.recipe.noises
    data = _mix(run, clean, name, noises, (snrs[0] + snrs[1]) / 2, (snrs[1] - snrs[0]) / 2)
    return Condition(noise, math.nan, name, data, clean, [])


def conditions(run: Experiment) -> list[Condition]:
    part, recipe, found = run.request.set, run.recipe, []
    noisy_sets = recipe.noisy_test if part == "test" else recipe.noisy_dev
    if getattr(recipe, part) or not noisy_sets:
        clean = data_set(run, part)
        found.append(Condition(CLEAN, math.inf, condition_name(part, CLEAN, math.inf), clean, clean, []))
    for noise in dict.fromkeys(run.request.noises or (*recipe.noises, *noisy_sets)):
        if noise in noisy_sets:
            name = condition_name(part, check_name("test set", noise), math.nan)
            found.append(Condition(noise, math.nan, name, _whole_set(run, name, name, noisy_sets[noise]), None, []))
        elif noise != CLEAN:
            snrs = run.request.snrs or recipe.snrs or apply_settings(NoiseOptions(), noise_settings(run, noise)).snrs
            found += [mixed(run, data_set(run, part), noise, snr) for snr in sorted(set(snrs))]
    return found + [field_mixture(run, data_set(run, part), band) for band in pairwise(recipe.field_snrs)]


def background(run: Experiment, condition: Condition) -> Task:
    """A speech-free sample of the condition, from the first half of its noise."""
    flags: dict[str, Argument] = {}
    if condition.on_grid:
        flags = {"noise": noise_halves(run, condition.noise).file("train.wav"), "snr": spell(condition.snr)}
    speech = data_set(run, "train") if not math.isnan(condition.snr) else condition.data
    folder = run.data / "background" / condition.name
    return run.plan.add(0, "steps/sample_background.py", folder, speech, HERE, options=(), **flags)
