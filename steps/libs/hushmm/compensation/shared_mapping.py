"""Past the paper: one network for all states, which adapts variances too.

It needs no target models. It sees the same speech clean and noisy, and learns to give each clean frame's
Gaussian the mean and variance under which the noisy frame is most likely.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, option
from hushmm.compensation.mapping import deviations
from hushmm.compensation.noise_profile import NoiseProfile, noise_profile
from hushmm.features.front_end import FeatureOptions, normalised, static_features
from hushmm.hmm.gaussians import Mixtures
from hushmm.mixer.mixtures import Conditions, Mixer, talkers
from hushmm.network.layers import Network, random_network
from hushmm.network.trainer import Batch, Loss, TrainingOptions, train_network
from hushmm.signal.mixing import REFERENCE_LEVEL_DB, amplitude, seeded

_SENTENCES_PER_BATCH = 6
_FRAMES_PER_SENTENCE = 96
_CONDITIONS = Conditions(snrs=(-3, 20), faint_share=0.1, clean_share=0.05)


@dataclass(frozen=True)
class SharedMappingOptions(TrainingOptions):
    steps: int = option(1500, "Updates of the network.", 1)
    hidden_units: int = option(192, "Units in each of the two hidden layers.", 1, 4096)


def _inputs(means: Array, variances: Array, unit: Array, profile: NoiseProfile) -> Array:
    energies = [profile.speech_energy - 1, profile.noise_energy + 1]
    shape = profile.offset[1:] / unit[1 : len(profile.offset)] / 2
    noise = np.concatenate([profile.mean / unit, np.log(profile.variance / unit**2) / 2, energies, shape])
    return np.hstack([means / unit, np.log(variances / unit**2), np.tile(noise, (len(means), 1))], dtype="f")


def apply_shared_mapping(network: Network, clean: Mixtures, profile: NoiseProfile) -> Mixtures:
    unit = deviations(clean)
    flat = (-1, clean.dim)
    outputs = network(_inputs(clean.means.reshape(flat), clean.variances.reshape(flat), unit, profile))
    moves, log_ratios = np.split(outputs.reshape(*clean.weights.shape, -1), 2, axis=2)
    return Mixtures(clean.weights, clean.means + moves * unit, clean.variances * np.exp(log_ratios.clip(-6, 6)))


def gaussian_loss(residuals: Array, variances: Array) -> Loss:
    """Negative log-likelihood of the residuals, given outputs of [mean, log of the factor on the variance]."""

    def loss(outputs: Array) -> tuple[float, Array]:
        moves, log_ratios = np.split(outputs, 2, axis=1)
        pulls = (moves - residuals) / variances * np.exp(-log_ratios.clip(-6, 6))
        squares = pulls * (moves - residuals)
        return float(np.mean(squares + log_ratios)) / 2, np.hstack([pulls, (1 - squares) / 2]) / moves.size

    return loss


def train_shared_mapping(
    clean: Mixtures,
    front_end: FeatureOptions,
    audio: Mapping[str, Array],
    alignments: Mapping[str, Array],
    noises: Sequence[Array],
    options: SharedMappingOptions,
    report: Callable[[str], None] = lambda line: None,
) -> Network:
    framing = front_end.framing()
    unit = deviations(clean)
    keys = sorted(alignments)
    mixer = Mixer(framing.rate, _CONDITIONS, noises, talkers(audio))
    delta_order = clean.dim // front_end.num_statics - 1
    slots = {}
    for key in keys:
        frames = normalised(static_features(audio[key], framing.rate, front_end), delta_order)
        means = clean.means[alignments[key]]
        variances = clean.variances[alignments[key]]
        distances = ((frames[:, None] - means) ** 2 / variances + np.log(variances)).sum(axis=2)
        slots[key] = np.argmax(np.log(clean.weights[alignments[key]] + 1e-300) - distances / 2, axis=1).astype(np.uint8)

    def sentence(rng: np.random.Generator) -> tuple[Array, Array, Array]:
        key = keys[rng.integers(len(keys))]
        noisy = mixer(audio[key], rng).noisy * amplitude(REFERENCE_LEVEL_DB)
        statics = static_features(noisy, framing.rate, front_end)
        frames = rng.integers(len(statics), size=_FRAMES_PER_SENTENCE)
        gaussians = alignments[key][frames], slots[key][frames]
        means = clean.means[gaussians]
        variances = clean.variances[gaussians]
        residuals = (normalised(statics, delta_order)[frames] - means) / unit
        return (_inputs(means, variances, unit, noise_profile(statics, delta_order)), residuals, variances / unit**2)

    def draw(rng: np.random.Generator) -> Batch:
        parts = zip(*(sentence(rng) for _ in range(_SENTENCES_PER_BATCH)), strict=True)
        inputs, residuals, variances = (np.vstack(part, dtype="f") for part in parts)
        return inputs, gaussian_loss(residuals, variances)

    rng = seeded(options.seed)
    network = random_network(sentence(rng)[0].shape[1], options.hidden_units, (0, 0), 2 * clean.dim, rng)
    train_network(network, draw, options, report)
    return network
