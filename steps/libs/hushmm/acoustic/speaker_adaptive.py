"""Speaker-adaptive training, in which each speaker's fMLLR transform takes the voice out of the model."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from hushmm.acoustic.training import GaussianOptions, smoothed_update
from hushmm.base import Array
from hushmm.compensation.fmllr import improve_transform, transformed
from hushmm.graph.building import SILENCE_STATES
from hushmm.hmm.estimation import Statistics, aligned_statistics, pooled_moments
from hushmm.hmm.gaussians import Mixtures

_SILENCE_WEIGHT = 0.2  # pauses say little about a voice, but must still be recognised
_ROUNDS = 3
_PASSES_PER_ROUND = 2


def fit_speaker(transform: Array, mixtures: Mixtures, frames: Array, pdfs: Array) -> Array:
    return improve_transform(transform, mixtures, frames, pdfs, np.where(pdfs < SILENCE_STATES, _SILENCE_WEIGHT, 1))


def train_canonical(
    mixtures: Mixtures,
    features: Mapping[str, Array],
    alignments: Mapping[str, Array],
    speakers: Sequence[Sequence[str]],
    options: GaussianOptions,
    report: Callable[[str], None] = lambda line: None,
) -> Mixtures:
    """The speaker-independent Gaussians, retrained on transformed frames. One speaker is in memory at a time."""
    floor = options.variance_floor * pooled_moments(features[key] for keys in speakers for key in keys)[1]
    transforms = [np.eye(mixtures.dim, mixtures.dim + 1) for _ in speakers]
    for number in range(_ROUNDS * _PASSES_PER_ROUND):
        total = Statistics(np.zeros((*mixtures.weights.shape, 2 * mixtures.dim + 1)))
        for index, keys in enumerate(speakers):
            frames, pdfs = (np.concatenate([table[key] for key in keys]) for table in (features, alignments))
            if number % _PASSES_PER_ROUND == 0:
                transforms[index] = fit_speaker(transforms[index], mixtures, frames, pdfs)
            total += aligned_statistics(mixtures, transformed(transforms[index], frames), pdfs)
        mixtures = smoothed_update(mixtures, total, floor, options.variance_smoothing)
        report(f"{number + 1} of {_ROUNDS * _PASSES_PER_ROUND} passes done")
    return mixtures
