"""One pass of Viterbi training over a share of the corpus: align if asked, then count."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from hushmm.acoustic.speaker_adaptive import SpeakerTransforms
from hushmm.base import Array, InputError, blame
from hushmm.features.splicing import projected
from hushmm.graph.building import SILENCE_STATES
from hushmm.graph.transcripts import Contexts
from hushmm.hmm.estimation import Counts, Statistics, aligned_statistics
from hushmm.hmm.gaussians import Mixtures
from hushmm.hmm.graph import NONE
from hushmm.search.alignment import align

_BATCH_FRAMES = 200_000
_SILENCE_EDGES = (0.07, 0.15)  # between the silence states, as shares of an utterance's range of energy
_SPEECH_EDGE = 0.3


@dataclass(frozen=True)
class AlignmentPass:
    """Alignments hold context states, which `tying` maps to pdfs, so they outlive a change of tree."""

    mixtures: Mixtures
    tying: Array
    contexts: Contexts
    stay: Array  # of each pdf
    realign: bool
    longest: int  # utterances with more frames are left for a later pass
    projection: Array | None = None
    speakers: SpeakerTransforms | None = None

    def inputs(self, key: str, features: Array) -> Array:
        frames = projected(features, self.projection)
        return self.speakers(key, frames) if self.speakers else frames


def equal_alignment(energy: Array, transcript: Sequence[str], contexts: Contexts) -> Array:
    """Quiet frames go to silence, and the words' states share the rest equally."""
    states = np.array(contexts.plain_states(transcript), dtype=int)
    if len(energy) < max(len(states), SILENCE_STATES):
        raise InputError(f"{len(energy)} frames are too few for the transcript")
    low, high = np.percentile(energy, [2, 98])
    alignment = np.digitize(energy, low + np.array(_SILENCE_EDGES) * (high - low)).astype(np.int32)
    if transcript:
        loud = np.flatnonzero(energy >= low + _SPEECH_EDGE * (high - low))
        alignment[loud] = states[np.arange(len(loud)) * len(states) // len(loud)]
    return alignment


@dataclass
class Shard:
    features: Mapping[str, Array]
    transcripts: Mapping[str, Sequence[str]]
    alignments: dict[str, Array] = field(default_factory=dict)  # a flat start fills it

    def _align(self, key: str, features: Array, request: AlignmentPass) -> Array:
        if not request.realign:
            return equal_alignment(features[:, 0], self.transcripts[key], request.contexts)
        graph = request.contexts.graph(self.transcripts[key])
        return align(graph, request.tying, request.mixtures, request.stay, request.inputs(key, features))

    def _batches(self) -> Iterator[list[str]]:
        keys = []
        size = 0
        for count, key in enumerate(sorted(self.alignments), 1):
            keys.append(key)
            size += len(self.alignments[key])
            if size >= _BATCH_FRAMES or count == len(self.alignments):
                yield keys
                keys = []
                size = 0

    def _count(self, keys: list[str], request: AlignmentPass) -> Counts:
        alignments = [self.alignments[key] for key in keys]
        frames = np.vstack([request.inputs(key, self.features[key]) for key in keys])
        pdfs = request.tying[np.hstack(alignments)]
        entered = np.hstack([np.diff(states, prepend=NONE) != 0 for states in alignments])
        visits = np.bincount(pdfs[entered], minlength=len(request.mixtures.weights))
        return Counts(aligned_statistics(request.mixtures, frames, pdfs), visits)

    def __call__(self, request: AlignmentPass) -> Counts:
        if request.realign or not self.alignments:
            for key in sorted(self.features):
                if len(features := self.features[key]) <= request.longest:
                    with blame(key):
                        self.alignments[key] = self._align(key, features, request)
        pdfs, slots, dim = request.mixtures.means.shape
        nothing = Counts(Statistics(np.zeros((pdfs, slots, 2 * dim + 1))), np.zeros(pdfs, int))
        return sum((self._count(keys, request) for keys in self._batches()), nothing)
