"""Viterbi training of whole-word and tied-state phone HMMs from a flat start."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.hmm.estimation import MIN_VARIANCE, Counts, Statistics, flat_mixtures, pooled_moments, split, update
from hushmm.hmm.gaussians import Mixtures
from hushmm.recognition.accumulation import AlignmentPass, Shard
from hushmm.recognition.language_model import LanguageModel, estimate_ngrams, word_loop
from hushmm.recognition.model import Recogniser, Topology
from hushmm.recognition.tying import Contexts, Lexicon, expand_lexicon, grow_tree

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


class Passes(Protocol):
    """A Shard of the whole corpus, or jobs that each hold one."""

    def __call__(self, request: AlignmentPass) -> Counts: ...

    @property
    def alignments(self) -> dict[str, Array]: ...


def smoothed_update(mixtures: Mixtures, statistics: Statistics, floor: Array, smoothing: float) -> Mixtures:
    """The M step, with each variance then moved this share of the way to their average."""
    fitted = update(mixtures, statistics, floor)
    pull = np.tensordot(statistics.counts, fitted.variances) / statistics.counts.sum() - fitted.variances
    return replace(fitted, variances=fitted.variances + smoothing * pull)


class _Trainer:
    def __init__(
        self, passes: Passes, contexts: Contexts, moments: tuple[Array, Array], options: RecogniserOptions
    ) -> None:
        self._passes, self._contexts, self._moments, self._options = passes, contexts, moments, options
        self._floor = options.variance_floor * moments[1] + MIN_VARIANCE
        self._retie(contexts.monophones())

    def _retie(self, tying: Array) -> None:
        self.tying, self.stay = tying, np.full(tying.max() + 1, 0.75)
        self.mixtures = flat_mixtures(len(self.stay), *self._moments)

    def _count(self, realign: bool) -> Counts:
        topology = Topology(self._contexts.chains, self.stay[self.tying])
        return self._passes(AlignmentPass(self.mixtures, self.tying, topology, realign))

    def estimate(self, realign: bool = False) -> Array:
        """One EM pass; returns the frames of each pdf."""
        counts = self._count(realign)
        occupancy = counts.statistics.counts
        self.mixtures = smoothed_update(self.mixtures, counts.statistics, self._floor, self._options.variance_smoothing)
        self.stay = np.clip(1 - (counts.events + 1) / (occupancy.sum(axis=1) + 2), 0.1, 0.95)
        return occupancy.sum(axis=1)

    def tie_states(self) -> Array:
        self._retie(np.arange(len(self._contexts.states)))
        totals = self._count(realign=False).statistics.totals[:, 0]
        self._retie(grow_tree(self._contexts, totals, self._floor, self._options.num_leaves, _FRAMES_PER_LEAF))
        return self.estimate()


def train_recogniser(
    features: Mapping[str, Array],
    transcripts: Mapping[str, Sequence[str]],
    options: RecogniserOptions,
    lexicon: Lexicon | None = None,
    grammar: LanguageModel | None = None,
    report: Callable[[str], None] = lambda line: None,
    jobs: Passes | None = None,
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
    passes, contexts = jobs or Shard(features, transcripts), expand_lexicon(units, length)
    trainer = _Trainer(passes, contexts, pooled_moments(features[key] for key in sorted(features)), options)
    for number in range(options.flat_start_passes + 1):
        frames = trainer.estimate(realign=number > 0)
        report(f"flat start: {number} of {options.flat_start_passes} passes done")
    if lexicon:
        frames = trainer.tie_states()
    size = 1
    while size < options.num_gaussians:
        size = min(2 * size, options.num_gaussians)
        trainer.mixtures = split(trainer.mixtures, np.clip(frames // _FRAMES_PER_GAUSSIAN, 1, size))
        for _ in range(3):
            trainer.estimate()
        frames = trainer.estimate(realign=True)
        report(f"{len(frames)} states, {np.count_nonzero(trainer.mixtures.weights)} Gaussians")

    tying = trainer.tying
    chains = {word: [tying[chain].tolist() for chain in ways] for word, ways in contexts.chains.items()}
    if grammar is None:
        order = options.ngram_order
        grammar = estimate_ngrams(sentences, units, order) if order else word_loop(units)
    model = Recogniser(trainer.mixtures, Topology(chains, trainer.stay), grammar, options.delta_order)
    return model, {key: tying[states].astype(np.int32) for key, states in passes.alignments.items()}
