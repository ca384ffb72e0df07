"""What run.sh takes from an experiment: its variables, and a conf file of the effective options for each step."""

import dataclasses
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from hushmm.base import InputError, Options, flag
from hushmm.hmm.ergodic import HmmOptions
from hushmm.io.conf import Setting, apply_settings, conf_line, spell
from hushmm.io.loading import enhancer_folder
from hushmm.recipe.description import CLEAN, check_name
from hushmm.recipe.experiment import Experiment, for_set
from hushmm.recipe.options import NoiseOptions, PaperOptions, TargetOptions
from hushmm.recipe.quality import measures, rated
from hushmm.recipe.systems import NOISE_STEPS, PAPER_STEPS, System
from hushmm.signal.noises import GENERATED
from hushmm.signal.stft import FrameOptions

TABLES = ("RESULTS", "results.tsv", "settings.tsv", "report.html")
_LOCAL = "local:"
_SYNTHETIC = "demo"  # the one local corpus that needs no download
_NOISE_HMM_PASSES = 5
Variables = dict[str, object]  # a list is an array, a dict an associative array, and anything else a string


def _names(items: Iterable[object]) -> str:
    return " ".join(dict.fromkeys(str(getattr(item, "name", item)) for item in items))


def _outside_file(run: Experiment, name: str) -> str:
    """In the recipe's folder, the checkout or else the corpora."""
    if not name or name.startswith(GENERATED):
        return name
    path = Path(name).expanduser()
    if found := [place for place in (run.recipe.folder / path, path) if place.exists()]:
        return str(found[0])
    if path.is_absolute():
        raise InputError(f"{path} does not exist")
    return str(run.request.corpora / path)


def _systems(run: Experiment) -> Variables:
    rows = list(run.rows.values())
    everyone = list((run.rows | run.lenders).values())
    ours = [system for system in rows if not system.is_outside]
    papers = [system for system in everyone if "compose_pmc" in system.steps]
    train = run.data / ("train_sp" if run.recipe.train_speeds else "train")
    part = run.request.set

    def folder_if(applies: bool, system: System, name: str) -> object:
        return run.exp / system.name / name if applies else ""

    def speech_of(system: System) -> str:
        return "visi" if run.recipe.visi and system[PaperOptions].speech_model == "visi" else train.name

    def mappings_of(system: System) -> object:
        return folder_if(
            system.model.mapping != "none",
            system,
            f"mappings_{part}" if system.model.mapping == "states" else "mappings",
        )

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
        "training": {s.name: folder_if("add_noisy_copies" in s.steps, s, "train") or train for s in ours},
        "model": {
            s.name: run.exp / s.name / (f"sa_{part}" if s.model.start_from in ("sa", "target") else "gaussians")
            for s in ours
        },
        "network": {s.name: folder_if("train_network" in s.steps, s, "network") for s in ours},
        "mappings": {s.name: mappings_of(s) for s in ours},
        "heard": {f"{s.name}/{c.name}": run.heard(s, c) for s in rows for c in run.conditions_of(s)}
        | {f"{name}/{condition.name}": audio for name, condition, audio in rated(run)},
        "rated": _names(f"{name}/{condition.name}" for name, condition, _ in rated(run)),
    }


def _adaptation(run: Experiment) -> Variables:
    """For steps/furui_itoh.sh."""
    ours = [system for system in run.rows.values() if not system.is_outside]
    options = {system.name: system[TargetOptions] for system in ours if "train_mapping" in system.steps}
    if any(system.adapts_to_speakers for system in ours) and not run.recipe.adapt_utterances:
        raise InputError(f"supervised adaptation needs 'adapt_utterances' in {run.recipe.folder}/recipe.yaml")
    targets = {}
    for system in ours:
        for condition in run.conditions_of(system):
            pair = f"{system.name}/{condition.name}"
            if system.model.start_from == "oracle":
                targets[pair] = run.exp / system.name / f"target_{condition.audio.name}"
            elif system.model.start_from == "target" and condition.is_mixture:
                name = f"target_{run.request.set}_adapt_{condition.noise}_{spell(condition.snr)}"
                targets[pair] = run.exp / system.name / name
    state_mapped = [system.name for system in ours if system.model.mapping == "states"]
    return {
        "speaker_adapted": _names(s for s in ours if s.adapts_to_speakers),
        "condition_adapted": _names(s for s in ours if s.model.start_from == "target"),
        "oracles": _names(s for s in ours if s.model.start_from == "oracle"),
        "state_mapped": _names(state_mapped),
        "field_mapped": _names(s for s in ours if s.model.mapping == "field"),
        "shared_mapped": _names(s for s in ours if s.model.mapping == "shared"),
        "mapping_noises": {name: _names(options[name].train_noises or run.recipe.seen_noises) for name in state_mapped},
        "mapping_snrs": {name: spell(own.mapping_snrs) for name, own in options.items()},
        "field_sentences": {name: own.field_sentences for name, own in options.items()},
        "pmc_targets": {name: "pmc" if own.targets == "pmc" else "" for name, own in options.items()},
        "target": targets,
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
    paths: dict[str, object] = {name: recipe.folder / Path(text).expanduser() for name, text in origins.items()}
    paths |= {name: "" if own == _SYNTHETIC else Path(run.request.corpora, own) for name, own in corpus.items()}
    return {
        "local_sets": _names(corpus),
        "own_sets": _names(name for name in origins if name not in corpus),
        "corpus": corpus,
        "origin": paths,
        "test_sets": [run.data / name for name in origins if name not in ("train", "visi")],
    }


def _noises(run: Experiment, others: list[str], with_seen: bool) -> Variables:
    seen = run.recipe.seen_noises if with_seen else ()
    recordings = {}
    for name in (*run.noises, *seen, *others):
        recordings[name] = _outside_file(run, apply_settings(NoiseOptions(), run.noise_settings(name)).recording)
        if not recordings[name]:
            raise InputError(f"conf/noise_{name}.conf needs a --recording")
    half = "test" if run.request.set == "test" else "train"  # only the test set hears a noise's second half
    return {
        "noises": _names(recordings),
        "recording": recordings,
        "half": half,
        "seen": [run.data / f"noise_{name}/train.wav" for name in seen],
        "field_noises": [run.data / f"noise_{name}/{half}.wav" for name in run.noises],
        "field_training_noises": [run.data / f"noise_{name}/train.wav" for name in run.noises],
        "mixtures": _names(c for c in run.conditions if c.is_mixture),
        "field_mixtures": _names(c for c in run.conditions if c.band),
        "audio": {c.name: c.audio for c in run.conditions},
        "noise": {c.name: c.noise for c in run.conditions},
        "snr": {c.name: sum(c.band) / 2 if c.band else c.snr for c in run.conditions},
        "spread": {c.name: (c.band[1] - c.band[0]) / 2 for c in run.conditions if c.band},
    }


def shell_variables(run: Experiment) -> str:
    recipe = run.recipe
    part = run.request.set
    variables = _systems(run) | _adaptation(run)
    mapping_noises = " ".join(variables["mapping_noises"].values()).split()  # type: ignore[attr-defined]
    trains_on_noise = any(variables[name] for name in ("networks", "shared_mapped", "multi_condition"))
    variables |= _sets(run, "visi" in str(variables["cepstra_sets"]).split())
    variables |= _noises(run, mapping_noises, trains_on_noise)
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
        "lexicon": _outside_file(run, recipe.lexicon),
        "arpa": _outside_file(run, recipe.arpa),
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


def _spelled(options: Options) -> dict[str, str]:
    return {flag(field.name): spell(getattr(options, field.name)) for field in dataclasses.fields(options)}


def _step_confs(run: Experiment) -> Iterator[tuple[str, dict[str, str]]]:
    yield "frames", _spelled(apply_settings(FrameOptions(run.recipe.sample_rate), run.confs.read("cepstra")))
    yield "report", _spelled(run.report)
    noises = dict.fromkeys(condition.noise for condition in run.conditions)
    for noise in noises:
        size = apply_settings(NoiseOptions(), run.noises.get(noise, []))
        yield f"noise_{noise}", _spelled(HmmOptions(size.num_states, size.num_gaussians, False, _NOISE_HMM_PASSES))
    for name, system in (run.lenders | run.rows).items():
        if PAPER_STEPS[0] in system.steps:
            yield f"{name}/train_hmm", _spelled(apply_settings(HmmOptions(), run.confs.read("speech_hmm")))
        for step in system.steps:
            for noise in noises if step in NOISE_STEPS else [""]:
                options = run.options(system, step, noise)
                if step == "decode":  # stage 6 has done the enhancing
                    options |= {"--enhancer": "none", "--enhance-command": ""}
                elif system.enhancer.is_model and (step == "enhance" or "/" in options.get("--enhancer", "")):
                    options["--enhancer"] = str(_model_folder(run, system))  # so that `step` sees its files
                yield str(Path(name, noise, step)), options


def _model_folder(run: Experiment, system: System) -> Path:
    name = system.enhancer.enhancer
    folder = Path(_outside_file(run, name)) if "/" in name else enhancer_folder(name)
    if not (folder / "model.yaml").is_file():
        raise InputError(f"{run.confs.files(system.name)[-1]}: --enhancer={name} is not a model folder")
    return folder.absolute()


def conf_files(run: Experiment) -> dict[str, str]:
    """By name in the experiment's conf folder. The recipe is there too, since the tables depend on it."""
    texts = {
        f"{name}.conf": "".join(conf_line(Setting(option[2:], text, "")) for option, text in options.items())
        for name, options in _step_confs(run)
    }
    return texts | {"recipe.yaml": (run.recipe.folder / "recipe.yaml").read_text("utf-8")}
