"""The options that choose what run.sh does, as against those of the steps."""

from dataclasses import dataclass

from hushmm.base import Options, option


@dataclass(frozen=True)
class Request(Options):
    recipe: str = option("demo", "Recipe name or folder.")
    corpora: str = option("downloads", "Folder of public corpora.")
    out: str = option(".", "Folder that gets data/ and exp/.")
    tag: str = option("", "Name of a variant to keep beside the plain run.")
    set: str = option("test", "Which set to recognise.", choices=("test", "dev"))
    noises: tuple[str, ...] = option((), "Noises, in place of the recipe's.")
    snrs: tuple[float, ...] = option((), "SNRs in dB, in place of the recipe's.", -100, 100)
    systems: tuple[str, ...] = option((), "Systems, in place of the recipe's.")


@dataclass(frozen=True)
class NoiseOptions(Options):
    recording: str = option("", "Audio file: in the corpora folder, the recipe's folder or the checkout.")
    snrs: tuple[float, ...] = option((-6.0, 0.0, 6.0, 12.0, 18.0), "SNRs to test at, in dB.", -100, 100)
    num_states: int = option(1, "States in this noise's HMM.", 1, 64)
    num_gaussians: int = option(1, "Gaussians in each of them.", 1, 64)


@dataclass(frozen=True)
class SystemOptions(Options):
    method: str = option(
        "",
        "Start from the settings in method_<name>.conf: baseline, enhance, compensate or adapt. If it is not set, a "
        "conf that names a compensation is compensate, one with an enhancer or a command is baseline, and any other "
        "is enhance.",
    )
    conditions: str = option(
        "all", "Run on the field mixtures, on the others, or on both.", choices=("field", "fixed", "all")
    )


@dataclass(frozen=True)
class PaperOptions(Options):
    speech_model: str = option(
        "vdsd", "One model per training speaker, or one from the recipe's visi set.", choices=("vdsd", "visi")
    )


@dataclass(frozen=True)
class ModelOptions(Options):
    start_from: str = option(
        "si",
        "The model to decode with: sat is si trained for fMLLR, and oracle is adapted to each test transcript.",
        choices=("si", "sat", "sa", "target", "oracle"),
    )
    mapping: str = option(
        "none",
        "Networks per state (3.2), per state from field sentences (4), or for all states.",
        choices=("none", "states", "field", "shared"),
    )
    networks_of: str = option("", "Another system whose networks this one uses, with that system's conf.")
    lpc_pmc: bool = option(False, "The same as --compensation=pmc.")


@dataclass(frozen=True)
class TargetOptions(Options):
    train_noises: tuple[str, ...] = option((), "Noises that per-state networks learn from; by default the seen ones.")
    mapping_snrs: tuple[float, ...] = option((2.0, 7.0, 12.0), "SNRs that they learn from.", -100, 100)
    field_sentences: int = option(10, "Training sentences, of a speaker each, that field networks learn from.", 1)
    targets: str = option("adaptation", "Where their targets come from.", choices=("adaptation", "pmc"))


@dataclass(frozen=True)
class ReportOptions(Options):
    quality_files: int = option(10, "Files of each condition that get PESQ and STOI; 0 for all.", 0)
    examples: int = option(2, "Utterances of each noise that get players and spectrograms.", 0, 100)
