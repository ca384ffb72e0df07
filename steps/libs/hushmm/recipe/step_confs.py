"""The conf files that run.sh gives to its steps. Each has every option spelled out, so it alone decides a rerun."""

from collections.abc import Iterator
from pathlib import Path

from hushmm.base import InputError
from hushmm.hmm.ergodic import HmmOptions
from hushmm.io.conf import apply_settings, conf_text, spelled
from hushmm.io.loading import enhancer_folder
from hushmm.recipe.experiment import Experiment
from hushmm.recipe.options import NoiseOptions
from hushmm.recipe.systems import NOISE_STEPS, System
from hushmm.signal.stft import FrameOptions

_NOISE_HMM_PASSES = 5


def _model_folder(run: Experiment, system: System) -> str:
    name = system.enhancer.enhancer
    folder = Path(run.outside_file(name)) if "/" in name else enhancer_folder(name)
    if not (folder / "model.yaml").is_file():
        raise InputError(f"{run.confs.files(system.name)[-1]}: --enhancer={name} is not a model folder")
    return str(folder.absolute())


def _options(run: Experiment) -> Iterator[tuple[str, dict[str, str]]]:
    yield "frames", spelled(apply_settings(FrameOptions(run.recipe.sample_rate), run.confs.read("cepstra")))
    yield "report", spelled(run.report)
    noises = dict.fromkeys(condition.noise for condition in run.conditions)
    for noise in noises:
        size = apply_settings(NoiseOptions(), run.noises.get(noise, []))
        yield f"noise_{noise}", spelled(HmmOptions(size.num_states, size.num_gaussians, False, _NOISE_HMM_PASSES))
    for name, system in (run.lenders | run.rows).items():
        for step in system.steps:
            for noise in noises if step in NOISE_STEPS else [""]:
                options = run.options(system, step, noise)
                if step == "decode":  # stage 6 has done the enhancing
                    options |= {"--enhancer": "none", "--enhance-command": ""}
                elif system.enhancer.is_model and (step == "enhance" or "/" in options.get("--enhancer", "")):
                    options["--enhancer"] = _model_folder(run, system)  # so that `step` sees its files
                yield str(Path(name, noise, step)), options


def conf_files(run: Experiment) -> dict[str, str]:
    """By name in the experiment's conf folder. The recipe and the request are there for the tables."""
    texts = {f"{name}.conf": conf_text(options) for name, options in _options(run)}
    texts["recipe.yaml"] = (run.recipe.folder / "recipe.yaml").read_text("utf-8")
    texts["request"] = conf_text(spelled(run.request))  # with no suffix, or `step` would read the folders it names
    return texts
