"""The variables that run.sh takes from an experiment."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.conf import apply_settings, spell, spelled
from hushmm.recipe.description import CLEAN, check_name
from hushmm.recipe.experiment import TABLES, Experiment, for_set
from hushmm.recipe.options import NoiseOptions, PaperOptions, TargetOptions
from hushmm.recipe.quality import measures, rated
from hushmm.recipe.systems import System

_LOCAL = "local:"
_LOCAL_LANGUAGE = "local:language"
_SYNTHETIC = "demo"  # the one local corpus that needs no download
Variables = dict[str, object]  # a list is an array, a dict an associative array, and anything else a string


def _names(items: Iterable[object]) -> str:
    return " ".join(dict.fromkeys(str(getattr(item, "name", item)) for item in items))


def _systems(run: Experiment) -> Variables:
    rows = list(run.rows.values())
    everyone = list((run.rows | run.lenders).values())
    ours = [system for system in rows if not system.is_outside]
    papers = [system for system in everyone if "compose_pmc" in system.steps]
    train = run.data / ("train_sp" if run.recipe.train_speeds else "train")

    def speech_of(system: System) -> str:
        return "visi" if run.recipe.visi and system[PaperOptions].speech_model == "visi" else train.name

    conditions = [condition for system in papers for condition in run.conditions_of(system)]
    backgrounds = [f"background/{condition.name}" for condition in conditions]
    return {
        "train": train,
        "recognisers": _names(ours),
        "outside_recognisers": _names(s for s in rows if s.is_outside),
        "on_spectra": _names(s for s in ours if s.decodes_spectra),
        "baselines": _names(s for s in ours if s.has_papers_recogniser and not s.decodes_spectra),
        "other_recognisers": _names(s for s in ours if not s.has_papers_recogniser),
        "multi_condition": _names(s for s in ours if "add_noisy_copies" in s.steps),
        "networks": _names(s for s in ours if "train_network" in s.steps),
        "papers": _names(papers),
        "other_enhancers": _names(s for s in everyone if "enhance" in s.steps),
        "paper_conditions": _names(conditions),
        "cepstra_sets": _names([*map(speech_of, papers), *(c.audio.name for c in conditions), *backgrounds]),
        "speech": {s.name: speech_of(s) for s in papers},
        "speakers": {s.name: train / "utt2spk" if run.has_speakers_hmms(s) else "" for s in papers},
        "pauses": {c.name: train if c.noise == CLEAN else c.audio for c in conditions},
        "known_speakers": any(map(run.needs_known_speakers, rows)),
        "conditions": {s.name: _names(run.conditions_of(s)) for s in everyone},
        "training": {s.name: run.exp / s.name / "train" if "add_noisy_copies" in s.steps else train for s in ours},
        "option": {f"{s.name}/{name}": text for s in ours for name, text in spelled(s.model, s[TargetOptions]).items()},
        "heard": {f"{s.name}/{c.name}": run.heard(s, c) for s in rows for c in run.conditions_of(s)}
        | {f"{name}/{condition.name}": audio for name, condition, audio in rated(run)},
        "rated": _names(f"{name}/{condition.name}" for name, condition, _ in rated(run)),
    }


def _sets(run: Experiment, with_visi: bool) -> Variables:
    recipe = run.recipe
    part = run.request.set
    clean = ["train", *(["visi"] if with_visi else [])]
    if any(not condition.origin for condition in run.conditions) or recipe.adapt_utterances:
        clean.append(part)
    if missing := [name for name in clean if not getattr(recipe, name)]:
        raise InputError(f"{recipe.folder}/recipe.yaml names no '{missing[0]}' set")
    origins = {
        f"{name}_all" if name == part and recipe.adapt_utterances else name: getattr(recipe, name) for name in clean
    }
    origins |= {condition.name: condition.origin for condition in run.conditions if condition.origin}
    corpus = {
        name: check_name("corpus", text[len(_LOCAL) :]) for name, text in origins.items() if text.startswith(_LOCAL)
    }
    paths: dict[str, object] = {
        name: os.path.join(recipe.folder, os.path.expanduser(text)) for name, text in origins.items()
    }
    paths |= {name: "" if own == _SYNTHETIC else f"{Path(run.request.corpora)}/{own}" for name, own in corpus.items()}
    return {
        "local_sets": _names(corpus),
        "own_sets": _names(name for name in origins if name not in corpus),
        "corpus": corpus,
        "origin": paths,
        "test_sets": [run.data / name for name in origins if name not in ("train", "visi")],
    }


def _noises(run: Experiment) -> Variables:
    trainers = {"add_noisy_copies", "train_network", "train_shared_mapping"}
    trains_on_noise = any(trainers & set(system.steps) for system in run.rows.values())
    seen = run.recipe.seen_noises if trains_on_noise else ()
    everyday = [run.data / "everyday_noise"] if trains_on_noise and run.recipe.everyday_noise else []
    others = [name for s in run.rows.values() if s.model.mapping == "states" for name in s[TargetOptions].train_noises]
    recordings = {}
    for name in (*run.noises, *seen, *others):
        recordings[name] = run.outside_file(apply_settings(NoiseOptions(), run.noise_settings(name)).recording)
        if not recordings[name]:
            raise InputError(f"conf/noise_{name}.conf needs a --recording")
    half = "test" if run.request.set == "test" else "train"  # only the test set hears a noise's second half
    return {
        "noises": _names(recordings),
        "recording": recordings,
        "half": half,
        "seen": [run.data / f"noise_{name}/train.wav" for name in seen] + everyday,
        "everyday_noise": _names(map(str, everyday)),
        "field_noises": [run.data / f"noise_{name}/{half}.wav" for name in run.noises],
        "field_training_noises": [run.data / f"noise_{name}/train.wav" for name in run.noises],
        "mixtures": _names(c for c in run.conditions if c.is_mixture),
        "field_mixtures": _names(c for c in run.conditions if c.band),
        "audio": {c.name: c.audio for c in run.conditions},
        "noise": {c.name: c.noise for c in run.conditions},
        "snr": {c.name: sum(c.band) / 2 if c.band else c.snr for c in run.conditions},
        "spread": {c.name: (c.band[1] - c.band[0]) / 2 for c in run.conditions if c.band},
    }


def _language(run: Experiment) -> Variables:
    recipe = run.recipe
    folder = run.data / "language"

    def file_of(name: str, prepared: str) -> object:
        return folder / prepared if name == _LOCAL_LANGUAGE else run.outside_file(name)

    return {
        "language": folder if _LOCAL_LANGUAGE in (recipe.lexicon, recipe.train_lexicon, recipe.arpa) else "",
        "lexicon": file_of(recipe.lexicon, "lexicon.txt"),
        "train_lexicon": file_of(recipe.lexicon and (recipe.train_lexicon or recipe.lexicon), "lexicon.txt"),
        "arpa": file_of(recipe.arpa, "trigram.arpa"),
    }


def shell_variables(run: Experiment) -> str:
    recipe = run.recipe
    part = run.request.set
    variables = _systems(run) | _noises(run) | _language(run)
    variables |= _sets(run, with_visi="visi" in str(variables["cepstra_sets"]).split())
    variables |= {
        "data": run.data,
        "exp": run.exp,
        "untagged": run.exp.with_name(run.name),
        "conf": for_set(run.exp / "conf", part),
        "results": for_set(run.exp / TABLES[0], part),
        "tables": [for_set(run.exp / name, part) for name in TABLES],
        "corpora": Path(run.request.corpora),
        "set": part,
        "rate": recipe.sample_rate,
        "speeds": list(recipe.train_speeds),
        "adapt_utterances": recipe.adapt_utterances,
        "training_jobs": recipe.training_jobs,
        "measures": tuple(measures()),
        "quality_files": run.report.quality_files,
    }
    return "".join(f"{_declaration(name, value)}\n" for name, value in variables.items())


def _declaration(name: str, value: object) -> str:
    def quoted(item: object) -> str:
        return shlex.quote(spell(item))

    if isinstance(value, dict):
        return f"declare -gA {name}=({' '.join(f'[{quoted(key)}]={quoted(item)}' for key, item in value.items())})"
    return f"{name}=({' '.join(map(quoted, value))})" if isinstance(value, list) else f"{name}={quoted(value)}"
