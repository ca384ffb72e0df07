"""Viterbi training of whole-word and tied-state phone HMMs from a flat start."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hushmm.base import Array, InputError, Options, blame, option
from hushmm.hmm.estimation import Statistics, aligned_statistics, flat_mixtures, pooled_moments, split, update
from hushmm.hmm.gaussians import Mixtures
from hushmm.hmm.graph import NONE
from hushmm.recognition.decoder import best_alignment
from hushmm.recognition.language_model import LanguageModel, estimate_ngrams, word_loop
from hushmm.recognition.model import SILENCE_STATES, Recogniser, Topology, transcript_graph
from hushmm.recognition.tying import Lexicon, expand_lexicon, grow_tree

_BATCH_FRAMES = 50_000
_FRAMES_PER_GAUSSIAN = 20
_FRAMES_PER_LEAF = 80


@dataclass(frozen=True)
class RecogniserOptions(Options):
    delta_order: int = option(2, "Orders of deltas added to the features.", 0, 2)
    word_states: int = option(12, "States in a whole-word model, used when there is no lexicon.", 1, 100)
    phone_states: int = option(3, "States in a phone model.", 1, 10)
    num_leaves: int = option(500, "Most tied states; phones depend on their neighbours within the word.", 0)
    num_gaussians: int = option(4, "Most Gaussians in a state.", 1, 256)
    flat_start_passes: int = option(5, "Alignment passes with one Gaussian and no context.", 1, 100)
    variance_floor: float = option(0.01, "Smallest variance, as a share of the data's.", 0, 1)
    variance_smoothing: float = option(0.0, "Share of the average variance in each Gaussian's.", 0, 1)
    ngram_order: int = option(0, "Order of the n-grams estimated from the text; 0 is a free word loop.", 0, 5)


class _Trainer:
    """Alignments hold context states, which `tying` maps to pdfs, so they outlive a change of tree."""

    def __init__(
        self,
        features: Mapping[str, Array],
        transcripts: Mapping[str, Sequence[str]],
        lexicon: Lexicon,
        states_per_phone: int,
        options: RecogniserOptions,
    ) -> None:
        self._features, self._transcripts = features, transcripts
        self._smoothing = options.variance_smoothing
        self.contexts = expand_lexicon(lexicon, states_per_phone)
        self.tying = self.contexts.monophones()
        self.alignments: dict[str, Array] = {}
        for key in sorted(features):
            with blame(key):
                frames = features[key]
                self.alignments[key] = self._equal_alignment(frames[:, 0], transcripts[key])
        self._dim = frames.shape[1]
        self.stay = np.full(self.tying.max() + 1, 0.75)
        self.mean, self.variance = pooled_moments(features[key] for key in self.alignments)
        self.floor = options.variance_floor * self.variance + 1e-6
        self.mixtures = flat_mixtures(len(self.stay), self.mean, self.variance)

    def _equal_alignment(self, energy: Array, transcript: Sequence[str]) -> Array:
        """Quiet frames go to silence, and the words' states share the rest equally."""
        if unknown := [word for word in transcript if word not in self.contexts.chains]:
            raise InputError(f"the word '{unknown[0]}' is not in the lexicon")
        states = np.array([state for word in transcript for state in self.contexts.chains[word][0]], dtype=int)
        if len(energy) < max(len(states), SILENCE_STATES):
            raise InputError(f"{len(energy)} frames are too few for the transcript")
        low, high = np.percentile(energy, [2, 98])
        loud = np.flatnonzero((energy >= low + 0.3 * (high - low)) & bool(transcript))
        alignment = np.digitize(energy, low + np.array([0.07, 0.15]) * (high - low)).astype(np.int32)
        alignment[loud] = states[np.arange(len(loud)) * len(states) // max(len(loud), 1)]
        return alignment

    def _batches(self) -> Iterator[tuple[Array, Array]]:
        keys, size = [], 0
        for count, (key, alignment) in enumerate(self.alignments.items(), 1):
            keys.append(key)
            size += len(alignment)
            if size >= _BATCH_FRAMES or count == len(self.alignments):
                yield (np.vstack([self._features[k] for k in keys]), np.hstack([self.alignments[k] for k in keys]))
                keys, size = [], 0

    def _statistics(self, mixtures: Mixtures, tying: Array) -> Statistics:
        parts = (aligned_statistics(mixtures, frames, tying[states]) for frames, states in self._batches())
        return sum(parts, next(parts))

    def context_statistics(self) -> Statistics:
        size = len(self.contexts.states)
        return self._statistics(flat_mixtures(size, np.zeros(self._dim), np.ones(self._dim)), np.arange(size))

    def retie(self, tying: Array) -> None:
        self.tying, self.mixtures = tying, flat_mixtures(tying.max() + 1, self.mean, self.variance)

    def estimate(self) -> Array:
        """One EM pass on the current alignments; returns the frames of each pdf."""
        statistics = self._statistics(self.mixtures, self.tying)
        fitted = update(self.mixtures, statistics, self.floor)
        average = np.tensordot(statistics.counts, fitted.variances) / statistics.counts.sum()
        self.mixtures = replace(fitted, variances=fitted.variances + self._smoothing * (average - fitted.variances))
        frames = statistics.counts.sum(axis=1)
        visits = np.zeros(len(frames))
        for states in self.alignments.values():
            np.add.at(visits, self.tying[states[np.diff(states, prepend=NONE) != 0]], 1)
        self.stay = np.clip(1 - (visits + 1) / (frames + 2), 0.1, 0.95)
        return frames

    def realign(self) -> None:
        topology = Topology(self.contexts.chains, self.stay[self.tying])
        for key in self.alignments:
            graph = transcript_graph(topology, self._transcripts[key])
            states, local = np.unique(graph.pdfs, return_inverse=True)  # states[0] is NONE
            scores = self.mixtures.log_likelihoods(self._features[key], self.tying[states[1:]])
            compact = replace(graph, pdfs=(local - 1).astype(np.int32))
            with blame(key):
                self.alignments[key] = states[1:][best_alignment(compact, scores)]


def train_recogniser(
    features: Mapping[str, Array],
    transcripts: Mapping[str, Sequence[str]],
    options: RecogniserOptions,
    lexicon: Lexicon | None = None,
    grammar: LanguageModel | None = None,
    report: Callable[[str], None] = lambda line: None,
) -> tuple[Recogniser, dict[str, Array]]:
    """The model, and each utterance's alignment to its pdfs.

    Features are (frames, dim) with their deltas, and their first column rises with energy.
    Without a lexicon, each word is its own unit.
    """
    if not features:
        raise InputError("there are no utterances to train on")
    if missing := [key for key in features if key not in transcripts]:
        raise InputError(f"there is no transcript for '{missing[0]}'")
    sentences = [transcripts[key] for key in sorted(features)]
    units = lexicon or {word: [[word]] for sentence in sentences for word in sentence}
    length = options.phone_states if lexicon else options.word_states
    trainer = _Trainer(features, transcripts, units, length, options)
    for number in range(options.flat_start_passes):
        trainer.estimate()
        trainer.realign()
        report(f"flat start: pass {number + 1} of {options.flat_start_passes}")
    if lexicon:
        totals = trainer.context_statistics().totals[:, 0]
        trainer.retie(grow_tree(trainer.contexts, totals, trainer.floor, options.num_leaves, _FRAMES_PER_LEAF))
    frames, size = trainer.estimate(), 1
    while size < options.num_gaussians:
        size = min(2 * size, options.num_gaussians)
        trainer.mixtures = split(trainer.mixtures, np.clip(frames // _FRAMES_PER_GAUSSIAN, 1, size))
        for _ in range(3):
            trainer.estimate()
        trainer.realign()
        frames = trainer.estimate()
        report(f"{len(frames)} states, {np.count_nonzero(trainer.mixtures.weights)} Gaussians")

    tying = trainer.tying
    chains = {word: [tying[chain].tolist() for chain in ways] for word, ways in trainer.contexts.chains.items()}
    if grammar is None:
        order = options.ngram_order
        grammar = estimate_ngrams(sentences, units, order) if order else word_loop(units)
    model = Recogniser(trainer.mixtures, Topology(chains, trainer.stay), grammar, options.delta_order)
    return model, {key: tying[states].astype(np.int32) for key, states in trainer.alignments.items()}
