"""How a recogniser is used. None of this shapes its training."""

from dataclasses import dataclass, field
from typing import get_type_hints

from hushmm.base import InputError, Options, option
from hushmm.compensation.adaptation import AdaptationOptions
from hushmm.compensation.environment import EnvironmentOptions
from hushmm.features.front_end import FeatureOptions
from hushmm.search.decoder import DecodeOptions, SilenceOptions


@dataclass(frozen=True)
class CompensationOptions(Options):
    compensation: str = option("none", "How the Gaussians are fitted to the noise.", choices=("none", "vts", "pmc"))
    merge_gaussians: bool = option(False, "Merge each state's Gaussians into one, for speed.")
    warps: tuple[float, ...] = option(
        (0.92, 1.08, 1.16, 1.25), "Formant ratios to the training voices that each piece tries besides 1.", 0.5, 2
    )
    network_weight: float = option(0.0, "Share of the network in the frame scores; 0 needs no network.", 0, 1)
    averaged_warps: tuple[float, ...] = option(
        (), "Formant ratios besides 1 that the network's scores are averaged over.", 0.5, 2
    )
    min_evidence: float = option(10.0, "A piece is noise unless some word's best frames beat silence by this.", 0)
    prior_scale: float = option(0.7, "Power of the state priors that the network's posteriors are divided by.", 0, 2)


@dataclass(frozen=True)
class SpeakerOptions(Options):
    other_speaker: bool = option(False, "Use the next speaker's networks, as in section 3.3.")
    unsupervised_passes: int = option(0, "Times to adapt to a speaker's own hypotheses and decode again.", 0, 20)


@dataclass(frozen=True)
class EnhancerOptions(Options):
    enhancer: str = option(
        "none",
        "What cleans the audio first: none; builtin, fast or a model folder of hushmm enhance; paper, for the first "
        "paper's with this conf's options; or the name of a system that has that.",
    )
    enhance_command: str = option("", "An outside enhancer, which cleans the WAV files in {in} into {out}.")
    max_attenuation: float = option(50.0, "As in hushmm enhance.", 0, 200)
    for_: str = option("listening", "As in hushmm enhance.", choices=("listening", "recognition"))

    @property
    def is_model(self) -> bool:
        """Whether it is a model of hushmm enhance."""
        return self.enhancer in ("builtin", "fast") or "/" in self.enhancer


@dataclass(frozen=True)
class Settings:
    enhancer: EnhancerOptions = field(default_factory=EnhancerOptions)
    compensation: CompensationOptions = field(default_factory=CompensationOptions)
    environment: EnvironmentOptions = field(default_factory=EnvironmentOptions)
    speaker: SpeakerOptions = field(default_factory=SpeakerOptions)
    adaptation: AdaptationOptions = field(default_factory=AdaptationOptions)
    silence: SilenceOptions = field(default_factory=SilenceOptions)
    decoding: DecodeOptions = field(default_factory=DecodeOptions)

    def fits_environment(self, features: FeatureOptions) -> bool:
        """Whether the noise, level and channel of each piece are estimated by EM."""
        return self.compensation.compensation != "none" and features.front_end == "kaldi"

    def is_blind(self, features: FeatureOptions) -> bool:
        """Whether each piece of a recording is scored from its own samples, whoever speaks."""
        return self.fits_environment(features) or self.compensation.network_weight > 0

    def check_projection(self, has_mappings: bool) -> None:
        if has_mappings or self.compensation.compensation != "none":
            raise InputError("compensation and mappings need cepstra with their deltas; set --lda-dim=0")

    def check(self, features: FeatureOptions, adapted: bool) -> None:
        method = self.compensation.compensation
        if self.fits_environment(features):
            features.compensable()
            if features.normalisation not in ("none", "level"):
                raise InputError(f"--compensation={method} cannot undo --normalisation={features.normalisation}")
        elif method != "none" and (method, features.front_end, features.normalisation) != ("pmc", "lpcc", "sentence"):
            raise InputError(f"--compensation={method} needs --front-end=kaldi; pmc also takes mean-normalised lpcc")
        if self.compensation.network_weight and (
            features.front_end in ("spectral", "cepstra") or not features.snip_edges
        ):
            raise InputError("a network needs whole frames: --front-end=kaldi, mfcc or lpcc, with --snip-edges=true")
        if self.is_blind(features) and (adapted or self.speaker.unsupervised_passes):
            raise InputError(
                "models of single speakers, adaptation and mappings go with neither a network nor compensated MFCCs"
            )


SETTINGS_GROUPS: tuple[type[Options], ...] = tuple(get_type_hints(Settings).values())
