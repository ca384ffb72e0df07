"""A system is a conf file: an enhancer, if any, and a recogniser. This finds the options that each step gets."""

from dataclasses import dataclass
from functools import cached_property

from hushmm.acoustic.state_network import StateNetworkOptions
from hushmm.acoustic.training import GaussianOptions
from hushmm.base import InputError, Options, blame, flag
from hushmm.compensation.adaptation import AdaptationOptions, ClassOptions
from hushmm.compensation.environment import EnvironmentOptions
from hushmm.compensation.mapping import MappingOptions
from hushmm.compensation.pmc import PmcOptions
from hushmm.compensation.shared_mapping import SharedMappingOptions
from hushmm.enhancement.estimators import EstimatorOptions
from hushmm.enhancement.posteriors import PosteriorOptions
from hushmm.features.front_end import FeatureOptions
from hushmm.io.conf import Group, Setting, apply_settings, check_names, option_names, spell, spelled
from hushmm.io.outside import OutsideOptions
from hushmm.mixer.copies import CopyOptions
from hushmm.network.trainer import TrainingOptions
from hushmm.recipe.confs import Confs
from hushmm.recipe.description import Recipe, check_name
from hushmm.recipe.options import ModelOptions, PaperOptions, SystemOptions, TargetOptions
from hushmm.recognition.settings import SETTINGS_GROUPS, EnhancerOptions, Settings, SpeakerOptions
from hushmm.recognition.vocabulary import GrammarOptions
from hushmm.search.decoder import DecodeOptions, SilenceOptions

Groups = tuple[type[Options], ...]
STEP_GROUPS: dict[str, Groups] = {
    "add_noisy_copies": (CopyOptions,),
    "make_features": (FeatureOptions,),
    "train_gaussians": (GaussianOptions, ClassOptions),
    "train_network": (StateNetworkOptions, TrainingOptions),
    "adapt_model": (AdaptationOptions,),
    "train_mapping": (MappingOptions,),
    "train_shared_mapping": (SharedMappingOptions,),
    "make_graph": (GrammarOptions,),
    "assemble_system": SETTINGS_GROUPS,
    "train_hmm": (),  # speech_hmm.conf has its options, whose names a recogniser has too
    "compose_pmc": (PmcOptions,),
    "dump_posteriors": (PosteriorOptions,),
    "estimate_spectra": (EstimatorOptions,),
    "enhance": (EnhancerOptions,),
    "decode": (DecodeOptions, SilenceOptions),
    "decode_outside": (OutsideOptions,),
}
PAPER_STEPS = ("train_hmm", "compose_pmc", "dump_posteriors", "estimate_spectra")
NOISE_STEPS = (*PAPER_STEPS[1:], "decode")  # a noise's conf may set their options
SYSTEM_GROUPS: Groups = (
    *(SystemOptions, PaperOptions, ModelOptions, TargetOptions),
    *(group for groups in STEP_GROUPS.values() for group in groups),
)
UNPROCESSED = "unprocessed"
_RESERVED = (UNPROCESSED, "cepstra", "conf", "conf_dev", "jobs", "log", "noise_hmm", "plots", "quality")


@dataclass(frozen=True)
class System:
    name: str
    settings: tuple[Setting, ...]

    def __getitem__(self, group: type[Group]) -> Group:
        return apply_settings(group(), self.settings)

    @cached_property
    def enhancer(self) -> EnhancerOptions:
        return self[EnhancerOptions]

    @cached_property
    def model(self) -> ModelOptions:
        return self[ModelOptions]

    @cached_property
    def features(self) -> FeatureOptions:
        return self[FeatureOptions]

    @cached_property
    def usage(self) -> Settings:
        return Settings(*map(self.__getitem__, SETTINGS_GROUPS))  # type: ignore[arg-type]

    @cached_property
    def is_outside(self) -> bool:
        return bool(self[OutsideOptions].recognise_command)

    @property
    def has_own_enhancer(self) -> bool:
        return "compose_pmc" in self.steps or "enhance" in self.steps

    @property
    def borrowed_enhancer(self) -> str:
        """The system whose enhanced audio this one hears."""
        return "" if self.enhancer.enhancer in ("none", "paper") or self.enhancer.is_model else self.enhancer.enhancer

    @property
    def has_papers_recogniser(self) -> bool:
        is_plain = self.model.start_from not in ("target", "oracle") and not self.is_outside
        return is_plain and self.features.front_end == "spectral"

    @property
    def decodes_spectra(self) -> bool:
        """As in the first paper: from the estimates themselves, with no resynthesis, and with the silence rule."""
        return self.enhancer.enhancer == "paper" and self.has_papers_recogniser

    @property
    def adapts_to_speakers(self) -> bool:
        return not self.is_outside and (self.model.start_from in ("sa", "target") or self.model.mapping == "states")

    @cached_property
    def steps(self) -> list[str]:
        """Those that have a conf of this system's."""
        ours = not self.is_outside
        runs = {
            "add_noisy_copies": ours and self[CopyOptions].noisy_copies > 0,
            "train_network": ours and self.usage.compensation.network_weight > 0,
            "adapt_model": ours and (self.model.start_from not in ("si", "sat") or self.model.mapping != "none"),
            "train_mapping": ours and self.model.mapping in ("states", "field"),
            "train_shared_mapping": ours and self.model.mapping == "shared",
            **dict.fromkeys(PAPER_STEPS, self.enhancer.enhancer == "paper"),
            "enhance": self.enhancer.is_model or bool(self.enhancer.enhance_command),
            "decode_outside": self.is_outside,
        }
        return [step for step in STEP_GROUPS if runs.get(step, ours)]

    def used_options(self) -> set[str]:
        groups = [
            group for step in self.steps if step not in ("assemble_system", "enhance") for group in STEP_GROUPS[step]
        ]
        used = option_names(SystemOptions, OutsideOptions, *groups) | {"--enhancer", "--enhance-command"}
        used -= set() if self.decodes_spectra else option_names(SilenceOptions)
        conditions = [
            (self.enhancer.enhancer == "paper", option_names(PaperOptions)),
            (self.enhancer.is_model, option_names(EnhancerOptions)),
        ]
        if not self.is_outside:
            used |= option_names(ModelOptions) | {"--compensation", "--network-weight"}
            used |= {"--unsupervised-passes", "--noisy-copies"}
            fits_environment = self.usage.fits_environment(self.features)
            conditions += [
                (fits_environment, option_names(EnvironmentOptions) | {"--warps", "--merge-gaussians"}),
                (self.usage.is_blind(self.features), {"--min-evidence"}),
                ("train_network" in self.steps, {"--prior-scale", "--averaged-warps"}),
                ("train_mapping" in self.steps, option_names(TargetOptions, SpeakerOptions)),
                (self.usage.speaker.unsupervised_passes > 0, option_names(AdaptationOptions)),
            ]
        return used.union(*(names for applies, names in conditions if applies))

    def check(self) -> None:
        if self.enhancer.enhance_command and self.enhancer.enhancer != "none":
            raise InputError("there is both an --enhancer and an --enhance-command; set --enhancer=none")
        if not self.is_outside:
            adapted = "adapt_model" in self.steps or self[GaussianOptions].per_speaker
            self.usage.check(self.features, adapted)
            self.features.framing()
            if self[GaussianOptions].lda_dim:
                self.usage.check_projection(has_mappings=self.model.mapping != "none")
            if self.model.mapping != "none":
                self.features.require_sentences()


def _method(settings: list[Setting]) -> str:
    named = {setting.name for setting in settings}
    if method := apply_settings(SystemOptions(), settings).method:
        return method.lower()
    if named & {"compensation", "network_weight"}:
        return "compensate"
    return "baseline" if named & {"enhancer", "enhance_command", "recognise_command"} else "enhance"


def _resolved(name: str, own: list[Setting], confs: Confs, recipe: Recipe) -> System:
    """The conf's settings, behind the recipe's and the method's, and before what they imply."""

    def implied(**values: object) -> list[Setting]:
        return [Setting(option, spell(value), "implied") for option, value in values.items()]

    with blame(confs.files(name)[-1]):
        preset = confs.read(f"method_{_method(own)}", "method")
    if not recipe.per_speaker:
        preset += implied(per_speaker=False)
    settings = [*implied(sample_frequency=recipe.sample_rate), *preset, *own]
    check_names(settings, SYSTEM_GROUPS)
    model = apply_settings(ModelOptions(), settings)
    if model.networks_of:
        owner = confs.read(check_name("system", model.networks_of), "system")
        shaping = option_names(TargetOptions, MappingOptions, SharedMappingOptions) | {"--mapping"}
        settings += [setting for setting in owner if flag(setting.name) in shaping]
    if model.lpc_pmc:
        settings += implied(compensation="pmc")
    if model.start_from == "sat":
        settings += implied(speaker_adaptive=True)
    if not apply_settings(TargetOptions(), settings).train_noises:
        settings += implied(train_noises=recipe.seen_noises)
    if "enhance_command" in {setting.name for setting in own} and not any(s.name == "enhancer" for s in own):
        settings += implied(enhancer="none")
    return System(name, tuple(settings))


def _moot(recipe: Recipe) -> set[str]:
    units = {"--word-states"} if recipe.lexicon else {"--phone-states", "--num-leaves", "--cross-word"}
    return units | ({"--ngram-order"} if recipe.arpa else set())


def effective_options(system: System, recipe: Recipe) -> dict[str, str]:
    """All that have an effect. As a conf file, they make the same system."""
    own = [group for step in system.steps for group in STEP_GROUPS[step]]
    values: dict[str, str] = {}
    for group in (SystemOptions, ModelOptions, *own, *SYSTEM_GROUPS):  # a name may have other defaults in other steps
        values |= {name: text for name, text in spelled(system[group]).items() if name not in values}
    used = system.used_options() - _moot(recipe)
    return {name: text for name, text in values.items() if name in used}


def load_system(name: str, confs: Confs, recipe: Recipe) -> System:
    """An option in the system's own files must have an effect, unless a later file takes that away."""
    if check_name("system", name) in _RESERVED:
        raise InputError(f"'{name}' cannot name a system, since run.sh has a folder of that name")
    paths = confs.files(name, "system")
    system = _resolved(name, confs.read(name), confs, recipe)
    with blame(paths[-1]):
        system.check()
    if system.adapts_to_speakers and not recipe.adapt_utterances:
        raise InputError(f"'{name}' needs 'adapt_utterances' in {recipe.folder}/recipe.yaml")
    settings: list[Setting] = []
    for path in paths:
        settings += confs.read_file(path)
        used = system.used_options() | _resolved(name, settings, confs, recipe).used_options()
        for setting in settings:
            if setting.place.startswith(f"{path}:") and flag(setting.name) not in used - _moot(recipe):
                raise InputError(f"{setting.place}: {flag(setting.name)} has no effect on the system '{name}'")
    return system
