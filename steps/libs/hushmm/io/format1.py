"""The three kinds of recogniser in model format 1, and their migration to the one kind.

They kept no tree, only each word's chains of pdfs. So each pdf becomes a phone of one state.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from hushmm.acoustic.state_network import StateNetwork
from hushmm.acoustic.training import Hmms
from hushmm.acoustic.tree import Tree
from hushmm.base import Array
from hushmm.compensation.environment import EnvironmentOptions
from hushmm.compensation.noise_profile import NoiseProfile
from hushmm.features.front_end import FeatureOptions
from hushmm.graph.building import SILENCE_STATES
from hushmm.graph.language_model import LanguageModel
from hushmm.graph.lexicon import Lexicon, Pronunciation
from hushmm.hmm.gaussians import Mixtures
from hushmm.recognition.recogniser import Recogniser
from hushmm.recognition.settings import CompensationOptions, Settings
from hushmm.recognition.speakers import EVERYONE
from hushmm.search.decoder import DecodeOptions

Migrated = tuple[Recogniser, Lexicon, LanguageModel]


@dataclass(frozen=True)
class _Topology:
    chains: dict[str, list[list[int]]]
    stay: Array


@dataclass(frozen=True)
class _WordModels:
    mixtures: Mixtures
    topology: _Topology
    grammar: LanguageModel
    delta_order: int

    def migrated(self, features: FeatureOptions, **parts: object) -> Migrated:
        pdfs = np.arange(len(self.topology.stay))
        tree = Tree([f"pdf{pdf}_" for pdf in pdfs[SILENCE_STATES:]], states_per_phone=1, whole_words=False)
        lexicon = {
            word: [Pronunciation(tuple(f"pdf{pdf}_" for pdf in chain)) for chain in chains]
            for word, chains in self.topology.chains.items()
        }
        hmms = Hmms(self.mixtures, self.topology.stay)
        model = Recogniser(features, self.delta_order, tree, hmms, (pdfs >= SILENCE_STATES).astype(int))
        return replace(model, **parts), lexicon, self.grammar  # type: ignore[arg-type]


@dataclass(frozen=True)
class SpectralRecognisers:
    features: FeatureOptions
    speakers: dict[str, _WordModels]

    def migrated(self) -> dict[str, Migrated]:
        features = replace(self.features, front_end="spectral")
        return {speaker: models.migrated(features) for speaker, models in self.speakers.items()}


@dataclass(frozen=True)
class BlindRecogniser:
    features: FeatureOptions
    recogniser: _WordModels
    compensation: CompensationOptions
    environment: EnvironmentOptions
    decoding: DecodeOptions
    network: StateNetwork | None = None

    def migrated(self) -> dict[str, Migrated]:
        features = replace(self.features, use_energy=False, dither=0.0, normalisation="level")
        settings = Settings(compensation=self.compensation, environment=self.environment, decoding=self.decoding)
        return {EVERYONE: self.recogniser.migrated(features, network=self.network, settings=settings)}


@dataclass(frozen=True)
class AdaptableRecogniser:
    features: FeatureOptions
    recogniser: _WordModels
    classes: Array
    typical: NoiseProfile
    adapted: dict[str, Array] = field(default_factory=dict)
    canonical: Mixtures | None = None

    def migrated(self) -> dict[str, Migrated]:
        parts = {name: getattr(self, name) for name in ("classes", "typical", "adapted", "canonical")}
        return {EVERYONE: self.recogniser.migrated(self.features, **parts)}


KINDS = (SpectralRecognisers, BlindRecogniser, AdaptableRecogniser)
