"""Furui and Itoh's systems: si, sa, target, the networks, and their counterparts for section 4."""

from dataclasses import dataclass
from itertools import product

from hushmm.base import Options, option
from hushmm.compensation.adaptation import AdaptationOptions
from hushmm.compensation.mapping import MappingOptions
from hushmm.compensation.shared_mapping import SharedMappingOptions
from hushmm.io.conf import Setting, apply_settings
from hushmm.recipe.description import check_name
from hushmm.recipe.experiment import HYPOTHESES, Condition, Experiment, Training
from hushmm.recipe.plan_data import adaptation_set, data_set, field_mixture, mixed, recogniser_flags, seen_noises
from hushmm.recipe.tasks import HERE, Argument, Ref, Task, new_table
from hushmm.recognition.adaptable import ClassOptions
from hushmm.recognition.adapted_decoding import AdaptedDecodeOptions
from hushmm.recognition.decoder import DecodeOptions
from hushmm.recognition.training import RecogniserOptions
from hushmm.signal.front_end import FrontEndOptions


@dataclass(frozen=True)
class AdaptedSystemOptions(Options):
    start_from: str = option(
        "sa",
        "The model to decode with: sat is si trained for fMLLR, and oracle is adapted to each test transcript.",
        choices=("si", "sat", "sa", "target", "oracle"),
    )
    mapping: str = option(
        "none",
        "Networks per state (3.2), per state from field sentences (4), or for all states.",
        choices=("none", "states", "field", "shared"),
    )
    networks_of: str = option("", "Another system whose networks this one uses, with that system's conf.")
    train_noises: tuple[str, ...] = option((), "Noises that per-state networks learn from.")
    mapping_snrs: tuple[float, ...] = option((2.0, 7.0, 12.0), "SNRs that they learn from.", -100, 100)
    field_sentences: int = option(10, "Training sentences, of a speaker each, that field networks learn from.", 1)
    targets: str = option("adaptation", "Where their targets come from.", choices=("adaptation", "pmc"))


GROUPS = (AdaptedSystemOptions, AdaptedDecodeOptions, MappingOptions, DecodeOptions)
_FIELD_TRAINING_SNRS = (8.0, 26.0)


def _front_end(run: Experiment) -> FrontEndOptions:
    return run.options("front_end", FrontEndOptions(run.recipe.sample_rate))


def _features(run: Experiment, data: Task) -> Ref:
    folder, options = run.exp / "front_end" / data.folder.name, _front_end(run)
    utt2spk = data.file("utt2spk") if options.normalisation == "speaker" else None
    task = run.plan.add(
        1, "steps/make_front_end.py", folder, data, new_table("feats"), options=[options], utt2spk=utt2spk
    )
    return task.table("feats")


def _si(run: Experiment) -> Task:
    train, settings = data_set(run, "train"), run.conf("recogniser_tied", RecogniserOptions, ClassOptions)
    return run.plan.add(
        2,
        "steps/train_si_model.py",
        run.exp / "si",
        *(_features(run, train), train.file("text"), HERE),
        options=[
            _front_end(run),
            apply_settings(RecogniserOptions(), settings),
            apply_settings(ClassOptions(), settings),
        ],
        alignments=new_table("ali"),
        **recogniser_flags(run),
    )


def _sat(run: Experiment) -> Task:
    train, si = data_set(run, "train"), _si(run)
    options = apply_settings(RecogniserOptions(), run.conf("recogniser_tied", RecogniserOptions, ClassOptions))
    material = (si, _features(run, train), si.table("ali"), train.file("utt2spk"), HERE)
    return run.plan.add(2, "steps/train_sat_model.py", run.exp / "sat", *material, options=[options])


def _adaptation(run: Experiment) -> AdaptationOptions:
    return run.options("adaptation", AdaptationOptions())


def _adapted(
    run: Experiment, stage: int, name: str, start: Task, data: Task, per_speaker: bool = True, clean: Task | None = None
) -> Task:
    return run.plan.add(
        stage,
        "steps/adapt_model.py",
        run.exp / name,
        *(start, _features(run, data), data.file("text"), HERE),
        options=[_adaptation(run)],
        utt2spk=data.file("utt2spk") if per_speaker else None,
        clean=_features(run, clean) if clean else None,
    )


def _for_set(run: Experiment, name: str) -> str:
    """Models of the development speakers get folders of their own."""
    return name if run.request.set == "test" else f"{name}_dev"


def _sa(run: Experiment) -> Task:
    return _adapted(run, 2, _for_set(run, "sa"), _si(run), adaptation_set(run))


def _target(run: Experiment, noisy: Task) -> Task:
    return _adapted(run, 8, f"target/{noisy.folder.name}", _sa(run), noisy, clean=adaptation_set(run))


def _mappings(run: Experiment, system: str, settings: list[Setting]) -> Task | None:
    chosen = apply_settings(AdaptedSystemOptions(), settings)
    if chosen.mapping == "none":
        return None
    if chosen.mapping == "shared":
        si, options = _si(run), apply_settings(SharedMappingOptions(), settings)
        material: tuple[Argument, ...] = (si, data_set(run, "train"), si.table("ali"), HERE, *seen_noises(run))
        return run.plan.add(2, "steps/train_shared_mapping.py", run.exp / system, *material, options=[options])
    pairs: list[Argument] = []
    by_pmc, utt2spk = chosen.targets == "pmc", None
    if chosen.mapping == "field":
        start, count, name = _si(run), str(chosen.field_sentences), system
        picked = run.data / f"train_{count}_speakers"
        few = run.plan.add(
            0, "steps/select_utterances.py", picked, data_set(run, "train"), HERE, per_speaker="1", speakers=count
        )
        noisy = field_mixture(run, few, _FIELD_TRAINING_SNRS).data
        pairs += [
            "pmc" if by_pmc else _adapted(run, 8, f"target/{noisy.folder.name}", start, noisy, False),
            _features(run, noisy),
        ]
    else:
        start, utt2spk, name = _sa(run), adaptation_set(run).file("utt2spk"), _for_set(run, system)
        for noise, snr in product(chosen.train_noises or run.recipe.seen_noises, chosen.mapping_snrs):
            noisy = mixed(run, adaptation_set(run), noise, snr).data
            pairs += ["pmc" if by_pmc else _target(run, noisy), _features(run, noisy)]
    trained = [apply_settings(MappingOptions(), settings)]
    return run.plan.add(
        8, "steps/train_mapping.py", run.exp / name, start, HERE, *pairs, options=trained, utt2spk=utt2spk
    )


def _model(run: Experiment, start_from: str, condition: Condition) -> tuple[Task, str]:
    """The model for a condition, and what it was given."""
    if start_from in ("si", "sat"):
        return _si(run) if start_from == "si" else _sat(run), ""
    if start_from == "oracle":
        return _adapted(run, 8, f"target/{condition.name}", _si(run), condition.data, False), "oracle transcript"
    if start_from == "sa" or not condition.on_grid:
        return _sa(run), "speaker's sentences" if start_from == "sa" else "speaker's sentences, oracle condition"
    noisy = mixed(run, adaptation_set(run), condition.noise, condition.snr).data
    return _target(run, noisy), "speaker's sentences, oracle condition"


def plan_system(run: Experiment, system: str, settings: list[Setting], conditions: list[Condition]) -> None:
    chosen, decoding = (
        apply_settings(AdaptedSystemOptions(), settings),
        apply_settings(AdaptedDecodeOptions(), settings),
    )
    if not conditions:
        return
    owner = check_name("system", chosen.networks_of or system)
    mappings = _mappings(run, owner, run.conf(owner, kind="system"))
    source = apply_settings(AdaptedSystemOptions(), run.conf(owner))
    if source.mapping == "states":
        noises = source.train_noises or run.recipe.seen_noises
        run.networks[system] = Training(noises, source.mapping_snrs, decoding.other_speaker)
    knows_speaker = bool(decoding.unsupervised_passes) or _front_end(run).normalisation == "speaker"
    for condition in conditions:
        model, given = _model(run, chosen.start_from, condition)
        search = apply_settings(run.options("decode_tied", DecodeOptions()), settings)
        decode = run.plan.add(
            8,
            "steps/decode_adapted.py",
            run.exp / system / f"decode_{condition.name}",
            *(model, _features(run, condition.data), HYPOTHESES),
            options=[decoding, search, *([_adaptation(run)] if decoding.unsupervised_passes else [])],
            utt2spk=None if chosen.start_from == "oracle" else condition.data.file("utt2spk"),
            mappings=mappings,
        )
        run.score(system, condition, decode, given or "speaker" * knows_speaker)
