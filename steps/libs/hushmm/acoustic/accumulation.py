"""One pass of Viterbi training over a share of the corpus: align if asked, then count."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hushmm.base import Array, InputError, blame
from hushmm.graph.building import SILENCE_STATES, Chains, transcript_graph, with_transitions
from hushmm.hmm.estimation import Counts, aligned_statistics
from hushmm.hmm.gaussians import Mixtures
from hushmm.hmm.graph import NONE
from hushmm.search.alignment import best_states

_BATCH_FRAMES = 50_000
_SILENCE_EDGES = (0.07, 0.15)  # between the silence states, as shares of an utterance's range of energy
_SPEECH_EDGE = 0.3


@dataclass(frozen=True)
class AlignmentPass:
    """Alignments hold context states, which `tying` maps to pdfs, so they outlive a change of tree."""

    mixtures: Mixtures
    tying: Array
    chains: Chains  # through the context states
    stay: Array  # of each of those
    realign: bool


def equal_alignment(energy: Array, transcript: Sequence[str], chains: Chains) -> Array:
    """Quiet frames go to silence, and the words' states share the rest equally."""
    states = np.array([state for word in transcript for state in chains[word][0].pdfs], dtype=int)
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

    def _align(self, key: str, request: AlignmentPass) -> Array:
        if not request.realign:
            return equal_alignment(self.features[key][:, 0], self.transcripts[key], request.chains)
        graph = with_transitions(transcript_graph(request.chains, self.transcripts[key]), request.stay)
        pdfs = np.where(graph.pdfs == NONE, NONE, request.tying[graph.pdfs])
        used, columns = np.unique(pdfs, return_inverse=True)  # only these are scored; used[0] is NONE
        scores = request.mixtures.log_likelihoods(self.features[key], used[1:])
        return graph.pdfs[best_states(replace(graph, pdfs=(columns - 1).astype(np.int32)), scores)]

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
        frames = np.vstack([self.features[key] for key in keys])
        pdfs = request.tying[np.hstack(alignments)]
        entered = np.hstack([np.diff(states, prepend=NONE) != 0 for states in alignments])
        visits = np.bincount(pdfs[entered], minlength=len(request.mixtures.weights))
        return Counts(aligned_statistics(request.mixtures, frames, pdfs), visits)

    def __call__(self, request: AlignmentPass) -> Counts:
        if request.realign or not self.alignments:
            for key in sorted(self.features):
                with blame(key):
                    self.alignments[key] = self._align(key, request)
        parts = (self._count(keys, request) for keys in self._batches())
        return sum(parts, next(parts))
