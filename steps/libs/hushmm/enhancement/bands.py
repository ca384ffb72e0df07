"""The bands that `hushmm enhance` works in, and the noise floor under them.

Frames are 32 ms and bands are fixed in hertz, so one model serves every sample rate with no resampling.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from hushmm.base import Array
from hushmm.signal.morphology import sliding
from hushmm.signal.resampling import check_rate
from hushmm.signal.stft import Framing, power_of

MODEL_RATE = 16000
FRAMES_PER_SECOND = 62.5
WINDOW_POWER = 0.5  # a sine window: analysis and synthesis together add up to one
# One band for each bin while that resolves the harmonics, and wider ones above.
CENTRES = np.concatenate([np.arange(36) * 31.25, np.geomspace(1125, 3850, 35), np.geomspace(4200, 7600, 9)])
NUM_BANDS = len(CENTRES)
GROUP = 4  # frames that the floor and the level treat as one
_FLOOR_REACH, _LEVEL_REACH = 12, 24  # groups
_DEPTH = 1e-7  # energies are floored this far below the level
_TREBLE = CENTRES > 2500  # the bands that set the gain above the last one


@dataclass(frozen=True)
class Filterbank:
    framing: Framing
    analysis: Array  # (bins up to 8 kHz, bands)
    synthesis: Array  # (bands, those bins)

    def energies(self, spectra: Array) -> Array:
        """The mean power in each band. Bands above Nyquist get none."""
        return power_of(spectra[:, : len(self.analysis)]) @ self.analysis

    def spread(self, gains: Array) -> Array:
        """Gains (frames, bands) -> (frames, bins). Above 8 kHz they follow those of the upper bands."""
        above = np.repeat(
            gains[:, _TREBLE].mean(axis=1, keepdims=True), self.framing.num_bins - len(self.analysis), axis=1
        )
        return np.hstack([gains @ self.synthesis, above])


@cache
def framing_at(rate: int) -> Framing:
    check_rate(rate)
    quick_sizes = (2**a * 3**b * 5**c for a in range(14) for b in range(3) for c in range(3))
    shift = min(quick_sizes, key=lambda size: abs(size - rate / FRAMES_PER_SECOND))
    return Framing(rate, 2 * shift, shift, zero_padded=False)


@cache
def filterbank(rate: int) -> Filterbank:
    from hushmm.features.mfcc import triangles

    framing = framing_at(rate)
    hertz = framing.frequencies[framing.frequencies <= MODEL_RATE / 2]
    centres = CENTRES[rate / 2 > CENTRES]
    weights = triangles(hertz.clip(max=centres[-1]), np.concatenate([[-1], centres, [rate]]))
    weights = np.pad(weights, ((0, 0), (0, NUM_BANDS - len(centres))))
    return Filterbank(framing, weights / np.maximum(weights.sum(axis=0), 1e-6), np.ascontiguousarray(weights.T))


def in_groups(frames: Array) -> Array:
    """(frames, bands) -> (groups, GROUP, bands); the last frame fills the last group."""
    if spare := -len(frames) % GROUP:
        frames = np.vstack([frames, frames[[-1] * spare]])
    return frames.reshape(-1, GROUP, frames.shape[1])


def local_level(groups: Array) -> Array:
    """The greatest mean band energy within about 1.5 s, as (groups, 1)."""
    return sliding(np.maximum, groups.mean(axis=(1, 2)), _LEVEL_REACH)[:, None] + 1e-30


def track_floor(groups: Array) -> Array:
    """The noise floor (groups, bands): the highest level that a band keeps up for 1.6 s around each moment.

    Unlike a plain running minimum, this follows a jump in the noise at once. Digital silence is ignored.
    """
    means = groups.mean(axis=1)
    gaps = sliding(np.maximum, groups.max(axis=2).min(axis=1) == 0, 1)
    lowest = sliding(np.minimum, np.where(gaps[:, None], np.float32(np.inf), means), _FLOOR_REACH)
    lowest[np.isinf(lowest)] = 0
    return sliding(np.maximum, lowest, _FLOOR_REACH)


def floored_log(energies: Array, level: Array | float) -> Array:
    """Log energies relative to the level."""
    relative = energies / level
    relative += _DEPTH
    return np.log(relative, out=relative)
