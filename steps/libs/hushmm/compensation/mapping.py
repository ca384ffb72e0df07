"""Furui and Itoh's networks, one for each tied state, that map clean means to noisy ones (section 2)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hushmm.base import Array, option
from hushmm.compensation.noise_profile import NoiseProfile
from hushmm.hmm.gaussians import Mixtures
from hushmm.network.layers import Network, random_network
from hushmm.network.trainer import Batch, TrainingOptions, squared_error, train_network
from hushmm.signal.mixing import seeded

_EXAMPLES_PER_BATCH = 3


@dataclass(frozen=True)
class MappingOptions(TrainingOptions):
    steps: int = option(60, "Updates of the network.", 1)
    learning_rate: float = option(0.01, "Peak step size.", 0, 1)
    hidden_units: int = option(16, "Units in each of the two hidden layers.", 1, 1024)
    input_noise: float = option(0.3, "Jitter on the noise HMM's mean in training, in deviations.", 0, 10)


class Example(NamedTuple):
    clean: Mixtures
    profile: NoiseProfile
    target_means: Array


def deviations(mixtures: Mixtures) -> Array:
    """A typical standard deviation (dim,). Networks see and give means in these units."""
    return np.sqrt(mixtures.variances[mixtures.weights > 0].mean(axis=0)).astype("f")


def mapping_inputs(clean: Mixtures, profile: NoiseProfile) -> Array:
    """(states, slots, 2 dim + 2): the speech mean and energy, then the noise mean and energy."""
    unit = deviations(clean)
    shared = np.concatenate([[profile.speech_energy - 1], profile.mean / unit, [profile.noise_energy + 1]])
    return np.concatenate([clean.means / unit / 2, np.tile(shared, (*clean.weights.shape, 1))], axis=2, dtype="f")


def apply_mapping(networks: Network, clean: Mixtures, profile: NoiseProfile) -> Mixtures:
    """The networks give each mean's move, so an untrained one leaves the model as it is."""
    return replace(clean, means=clean.means + networks(mapping_inputs(clean, profile)) * deviations(clean))


def train_mapping(examples: Sequence[Example], options: MappingOptions) -> Network:
    """Train all the states' networks at once, as a stack, on the squared error to the target means."""
    inputs = [mapping_inputs(example.clean, example.profile) for example in examples]
    moves = [((target - clean.means) / deviations(clean)).astype("f") for clean, _, target in examples]
    states, _, dim = moves[0].shape
    used = np.tile(examples[0].clean.weights > 0, _EXAMPLES_PER_BATCH)[..., None].astype("f")

    def draw(rng: np.random.Generator) -> Batch:
        chosen = rng.integers(len(examples), size=_EXAMPLES_PER_BATCH)
        batch = np.hstack([inputs[index] for index in chosen])
        batch[..., dim + 1 : -1] += options.input_noise * rng.standard_normal((batch.shape[1], dim), np.float32)
        return batch, squared_error(np.hstack([moves[index] for index in chosen]), used)

    networks = random_network(2 * dim + 2, options.hidden_units, (0, 0), dim, seeded(options.seed), stack=(states,))
    train_network(networks, draw, options)
    return networks
