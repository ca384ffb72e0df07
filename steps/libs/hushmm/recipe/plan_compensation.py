"""Stage 8's blind systems, pmc, vts and robust, and their training."""

import zlib

from hushmm.compensation.environment import EnvironmentOptions
from hushmm.io.conf import Setting, apply_settings
from hushmm.network.trainer import TrainingOptions
from hushmm.recipe.experiment import HYPOTHESES, Condition, Experiment
from hushmm.recipe.plan_data import data_set, recogniser_flags, seen_noises
from hushmm.recipe.tasks import HERE, Task, new_file, new_table
from hushmm.recognition.blind import CompensationOptions
from hushmm.recognition.decoder import DecodeOptions
from hushmm.recognition.state_network import StateNetworkOptions
from hushmm.recognition.training import RecogniserOptions
from hushmm.signal.kaldi_mfcc import KaldiMfccOptions

_SYSTEM_GROUPS = (CompensationOptions, EnvironmentOptions, DecodeOptions)
_NETWORK_GROUPS = (StateNetworkOptions, TrainingOptions)
GROUPS = _SYSTEM_GROUPS + _NETWORK_GROUPS


def clean_model(run: Experiment) -> Task:
    train, front_end = data_set(run, "train"), run.options("mfcc", KaldiMfccOptions(run.recipe.sample_rate))
    mfcc = run.plan.add(
        1, "steps/make_mfcc.py", run.exp / "mfcc" / "train", train, new_table("feats"), options=[front_end]
    )
    return run.plan.add(
        2,
        "steps/train_clean_model.py",
        run.exp / "clean_model",
        *(mfcc.table("feats"), train.file("text"), HERE),
        options=[front_end, run.options("recogniser", RecogniserOptions())],
        alignments=new_table("ali"),
        **recogniser_flags(run),
    )


def _network(run: Experiment, settings: list[Setting]) -> Task:
    """The folder is named by the options, so that systems which agree on them share one network."""
    clean, options = clean_model(run), [apply_settings(group(), settings) for group in _NETWORK_GROUPS]
    return run.plan.add(
        2,
        "steps/train_network.py",
        run.exp / f"network_{zlib.crc32(repr(options).encode()):08x}",
        *(clean, data_set(run, "train"), clean.table("ali"), HERE),
        *seen_noises(run),
        options=options,
    )


def plan_system(run: Experiment, system: str, settings: list[Setting], conditions: list[Condition]) -> None:
    """A noise's own conf file has no say here, because these systems do not know the noise."""
    model = run.plan.add(
        2,
        "steps/assemble_system.py",
        run.exp / system,
        *(clean_model(run), HERE),
        options=[apply_settings(group(), settings) for group in _SYSTEM_GROUPS],
        network=_network(run, settings) if apply_settings(CompensationOptions(), settings).network_weight else None,
    )
    for condition in conditions:
        folder = model.folder / f"decode_{condition.name}"
        decode = run.plan.add(
            8, "steps/decode_audio.py", folder, model, condition.data, HYPOTHESES, ctm=new_file("words.ctm")
        )
        run.score(system, condition, decode)
