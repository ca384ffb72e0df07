"""The one stored recogniser. It keeps its tree and no vocabulary, which is its graph's."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hushmm.acoustic.state_network import StateNetwork
from hushmm.acoustic.training import Hmms
from hushmm.acoustic.tree import Tree
from hushmm.base import Array, InputError, added
from hushmm.compensation.noise_profile import NoiseProfile
from hushmm.features.front_end import FeatureOptions, model_features
from hushmm.features.splicing import SPLICE
from hushmm.hmm.gaussians import Mixtures
from hushmm.network.layers import Network
from hushmm.recognition.settings import Settings
from hushmm.signal.resampling import check_rate


@dataclass(frozen=True)
class NoiseMappings:
    """A stored kind: each speaker's stack of per-state networks, or one network for all states."""

    features: FeatureOptions
    shared: bool
    networks: dict[str, Network]


@dataclass(frozen=True)
class Recogniser:
    features: FeatureOptions
    delta_order: int  # the model's features are the statics with this many orders of deltas
    tree: Tree
    hmms: Hmms  # for any speaker
    classes: Array  # (pdfs,) MLLR class
    typical: NoiseProfile | None = None  # the training sentences' average
    speakers: dict[str, Hmms] = field(default_factory=dict)  # trained on one speaker's speech alone
    adapted: dict[str, Array] = field(default_factory=dict)  # speaker -> means
    canonical: Mixtures | None = None  # for frames that a speaker's fMLLR transform has been applied to
    network: StateNetwork | None = None
    mappings: NoiseMappings | None = None
    projection: Array | None = None  # of spliced statics, in place of the deltas
    pauses: dict[str, float] = added({})  # the probability of one after a word  # noqa: RUF009
    settings: Settings = field(default_factory=Settings)

    def inputs(self, statics: Sequence[Array]) -> list[Array]:
        """What the Gaussians see of one speaker's sentences."""
        return model_features(statics, self.features, self.delta_order, self.projection)

    def speaker_for(self, key: str, speaker: str) -> str:
        """A model that was adapted to single sentences takes each for a speaker."""
        return key if key in self.adapted and speaker not in self.adapted else speaker

    def hmms_of(self, speaker: str) -> Hmms:
        hmms = self.speakers.get(speaker, self.hmms)
        if speaker not in self.adapted:
            return hmms
        return replace(hmms, mixtures=replace(hmms.mixtures, means=self.adapted[speaker].astype(float)))

    def check(self) -> None:
        """That the options, which a user may have edited, still describe the arrays."""
        check_rate(self.features.sample_frequency)
        statics = self.features.num_statics
        if self.projection is None:
            fits = self.hmms.mixtures.dim == statics * (self.delta_order + 1)
        else:
            fits = self.projection.shape == (self.hmms.mixtures.dim, statics * (2 * SPLICE + 1))
            self.settings.check_projection(has_mappings=bool(self.mappings))
        if not fits:
            raise InputError("the features do not fit the Gaussians")
        if self.tree.num_pdfs != len(self.hmms.stay):
            raise InputError("the tree does not fit the Gaussians")
        if self.settings.compensation.network_weight and not self.network:
            raise InputError("--network-weight is above 0, but the model has no network")
        if self.network and self.network.bands.framing() != self.features.framing():
            raise InputError("the features' rate and frames do not fit the network's")
        if self.network and len(self.network.log_priors) != self.tree.num_pdfs:
            raise InputError("the network belongs to a model with another number of states")
        if self.mappings:
            self._check_mappings(self.mappings)
        self.settings.check(self.features, adapted=bool(self.speakers or self.adapted or self.mappings))

    def _check_mappings(self, mappings: NoiseMappings) -> None:
        if mappings.features != self.features:
            raise InputError(f"the networks were trained on {mappings.features}, but the model has {self.features}")
        stack = next(iter(mappings.networks.values()))
        if not mappings.shared and len(stack.layers[0].biases) != self.tree.num_pdfs:
            raise InputError("the networks belong to a model with another number of states")
