"""Each speaker's fMLLR transform, which takes the voice out of the frames in training and in recognition."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array
from hushmm.compensation.fmllr import improve_transform, transformed
from hushmm.graph.building import SILENCE_STATES
from hushmm.hmm.gaussians import Mixtures

_SILENCE_WEIGHT = 0.1  # pauses say little about a voice, but must still be recognised


def fit_speaker(transform: Array, models: Iterable[Mixtures], frames: Array, pdfs: Array) -> Array:
    """An EM step under each of the models in turn."""
    weights = np.where(pdfs < SILENCE_STATES, _SILENCE_WEIGHT, 1)
    for mixtures in models:
        transform = improve_transform(transform, mixtures, frames, pdfs, weights)
    return transform


@dataclass(frozen=True)
class SpeakerTransforms:
    speakers: dict[str, int]  # of the utterances
    transforms: Array  # (speakers, dim, dim + 1)

    def __call__(self, key: str, frames: Array) -> Array:
        return transformed(self.transforms[self.speakers[key]], frames)
