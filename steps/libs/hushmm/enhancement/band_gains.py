"""The models that release 0.1's `hushmm train` stored: a small network's band gains, joined with an HMM's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hushmm.base import Array
from hushmm.enhancement.bands import NUM_BANDS, floored_log, in_groups, local_level, track_floor
from hushmm.features.cepstrum import cepstra_to_power
from hushmm.hmm.ergodic import SILENCE, Hmm
from hushmm.hmm.forward_backward import forward_backward
from hushmm.network.layers import Network
from hushmm.signal.morphology import sliding

STRIDE = 2  # frames in each of the network's rows
COMPRESSION = 0.4  # the network works on amplitudes raised to this power
NUM_INPUTS = STRIDE * NUM_BANDS + NUM_BANDS // 2
_NOISE_REACH, _CHANNEL_REACH = 8, 16  # groups of frames


@dataclass(frozen=True)
class Enhancer:
    """A stored model."""

    speech: Hmm  # on the full cepstrum of the band energies
    network: Network  # rows of STRIDE frames -> their gain logits, then the HMM's state logits

    @cached_property
    def spectra(self) -> Array:
        """Each state's typical band energies (states, bands)."""
        return cepstra_to_power(self.speech.mixtures.merged().means[:, 0]).astype("f")


def network_inputs(energies: Array, noise: Array | None = None) -> Array:
    """Each band's height above the noise floor, and the floor's depth below the level. Scale drops out.

    `noise` is the band energies of a noise sample, whose floor then replaces the tracked one.
    """
    groups = in_groups(energies)
    level = local_level(groups)
    floor = floored_log(
        track_floor(groups) if noise is None else np.median(track_floor(in_groups(noise)), axis=0), level
    )
    heights = floored_log(groups, level[:, None])
    heights -= floor[:, None] + 1
    heights *= 0.4
    inputs = np.empty((len(groups), groups.shape[1] // STRIDE, NUM_INPUTS), np.float32)
    inputs[..., : STRIDE * NUM_BANDS] = heights.reshape(*inputs.shape[:2], -1)
    inputs[..., STRIDE * NUM_BANDS :] = (floor[:, None, ::2] + floor[:, None, 1::2] + 14) / 8
    return inputs.reshape(-1, NUM_INPUTS)


def split_outputs(outputs: Array) -> tuple[Array, Array]:
    """The compressed gains (frames, bands), and the state logits (rows, states)."""
    compressed = np.tanh(outputs[:, : STRIDE * NUM_BANDS])
    compressed += 1
    compressed /= 2
    return compressed.reshape(-1, NUM_BANDS), outputs[:, STRIDE * NUM_BANDS :]


def _hmm_log_gains(model: Enhancer, energies: Array, compressed: Array, states: Array) -> Array:
    """Wiener gains from the HMM's spectra. All arrays are by groups of frames.

    The noise is averaged where the network and the HMM agree that there is no speech. The level and channel
    are what makes the HMM's spectra add up to the speech that the network lets through.
    """
    unspoken = np.square(np.square(1 - compressed)) * (states[:, SILENCE, None] + 0.1) + 1e-9
    noise = sliding(np.add, unspoken * energies, _NOISE_REACH) / sliding(np.add, unspoken, _NOISE_REACH)
    prior = states @ model.spectra
    passed = np.exp(2 / COMPRESSION * np.log(compressed + 1e-3)) * energies
    prior *= sliding(np.add, passed, _CHANNEL_REACH) / sliding(np.add, prior, _CHANNEL_REACH)
    # Where the network finds nothing to remove, there is no noise to speak of.
    noise = np.minimum(noise, 4 * (energies - passed).clip(0))
    return np.log((prior + 1e-30) / (prior + noise + 1e-30)) / 2


def hybrid_gains(
    model: Enhancer, energies: Array, noise: Array | None, network_power: float, hmm_power: float
) -> Array:
    """Band energies (frames, bands) -> amplitude gains of that shape."""
    compressed, logits = split_outputs(model.network(network_inputs(energies, noise)))
    posteriors = forward_backward(model.speech.transitions, logits).states.astype("f")
    states = np.repeat(posteriors, STRIDE, axis=0)
    log_gains = in_groups(np.log(compressed + 1e-6) * (network_power / COMPRESSION))
    grouped = (in_groups(values).mean(axis=1) for values in (energies, compressed, states))
    log_gains += hmm_power * _hmm_log_gains(model, *grouped)[:, None]
    return np.exp(log_gains.reshape(-1, NUM_BANDS)[: len(energies)])
