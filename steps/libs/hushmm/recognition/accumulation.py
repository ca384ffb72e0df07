"""One pass of Viterbi training over a share of the corpus: align if asked, then count."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hushmm.base import Array, InputError, blame
from hushmm.hmm.estimation import Counts, aligned_statistics
from hushmm.hmm.gaussians import Mixtures
from hushmm.hmm.graph import NONE
from hushmm.recognition.decoder import best_alignment
from hushmm.recognition.model import SILENCE_STATES, Topology, transcript_graph

_BATCH_FRAMES = 50_000


@dataclass(frozen=True)
class AlignmentPass:
    """Alignments hold context states, which `tying` maps to pdfs, so they outlive a change of tree."""

    mixtures: Mixtures
    tying: Array
    topology: Topology  # of the context states
    realign: bool


def equal_alignment(energy: Array, transcript: Sequence[str], topology: Topology) -> Array:
    """Quiet frames go to silence, and the words' states share the rest equally."""
    if unknown := [word for word in transcript if word not in topology.chains]:
        raise InputError(f"the word '{unknown[0]}' is not in the lexicon")
    states = np.array([state for word in transcript for state in topology.chains[word][0]], dtype=int)
    if len(energy) < max(len(states), SILENCE_STATES):
        raise InputError(f"{len(energy)} frames are too few for the transcript")
    low, high = np.percentile(energy, [2, 98])
    loud = np.flatnonzero((energy >= low + 0.3 * (high - low)) & bool(transcript))
    alignment = np.digitize(energy, low + np.array([0.07, 0.15]) * (high - low)).astype(np.int32)
    alignment[loud] = states[np.arange(len(loud)) * len(states) // max(len(loud), 1)]
    return alignment


@dataclass
class Shard:
    features: Mapping[str, Array]
    transcripts: Mapping[str, Sequence[str]]
    alignments: dict[str, Array] = field(default_factory=dict)  # a flat start fills it

    def _align(self, key: str, request: AlignmentPass) -> Array:
        if not request.realign:
            return equal_alignment(self.features[key][:, 0], self.transcripts[key], request.topology)
        graph = transcript_graph(request.topology, self.transcripts[key])
        states, local = np.unique(graph.pdfs, return_inverse=True)  # only these are scored; states[0] is NONE
        scores = request.mixtures.log_likelihoods(self.features[key], request.tying[states[1:]])
        return states[1:][best_alignment(replace(graph, pdfs=(local - 1).astype(np.int32)), scores)]

    def _batches(self) -> Iterator[list[str]]:
        keys, size = [], 0
        for count, key in enumerate(sorted(self.alignments), 1):
            keys.append(key)
            size += len(self.alignments[key])
            if size >= _BATCH_FRAMES or count == len(self.alignments):
                yield keys
                keys, size = [], 0

    def _count(self, keys: list[str], request: AlignmentPass) -> Counts:
        alignments = [self.alignments[key] for key in keys]
        frames, pdfs = np.vstack([self.features[key] for key in keys]), request.tying[np.hstack(alignments)]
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
