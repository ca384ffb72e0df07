"""Viterbi training of whole-word and tied-state phone HMMs from a flat start."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from hushmm.acoustic.accumulation import AlignmentPass
from hushmm.acoustic.speaker_adaptive import SpeakerTransforms
from hushmm.acoustic.tree import Tree, grow_tree
from hushmm.base import Array, Options, option
from hushmm.graph.transcripts import Contexts
from hushmm.hmm.estimation import MIN_VARIANCE, Counts, Statistics, flat_mixtures, split, update, with_slots
from hushmm.hmm.gaussians import Mixtures

_FRAMES_PER_GAUSSIAN = 20
FRAMES_PER_LEAF = 80
_ANY_LENGTH = 1 << 62
_FIRST_STAY = 0.75
_STAY_RANGE = (0.1, 0.95)


@dataclass(frozen=True)
class GaussianOptions(Options):
    delta_order: int = option(2, "Orders of deltas added to the features.", 0, 2)
    word_states: int = option(12, "States in a whole-word model, used when there is no lexicon.", 1, 100)
    phone_states: int = option(3, "States in a phone model.", 1, 10)
    num_leaves: int = option(500, "Most tied states of phones in context.", 0)
    cross_word: bool = option(False, "Phones depend on their neighbours in other words too, and on their place.")
    tree_passes: int = option(1, "Times that the tree is grown, each from the last one's alignments.", 1, 10)
    lda_dim: int = option(0, "Values that LDA and MLLT make of 7 frames, in place of deltas; 0 for none.", 0, 1000)
    learn_pauses: bool = option(False, "Learn how likely a pause is after each word, in place of one half.")
    num_gaussians: int = option(4, "Most Gaussians in a state.", 1, 256)
    flat_start_passes: int = option(5, "Alignment passes with one Gaussian and no context.", 1, 100)
    flat_start_share: float = option(1.0, "Share of the utterances, the shortest, that those passes align.", 0.001, 1)
    passes_per_split: int = option(3, "EM passes between doubling the Gaussians and aligning again.", 1, 100)
    variance_floor: float = option(0.01, "Smallest variance, as a share of the data's.", 0, 1)
    variance_smoothing: float = option(0.0, "Share of the average variance in each Gaussian's.", 0, 1)
    speaker_adaptive: bool = option(False, "Also train Gaussians for frames under each speaker's fMLLR transform.")
    per_speaker: bool = option(False, "Also train a model on each speaker's speech alone, to use for that speaker.")


@dataclass(frozen=True)
class Hmms:
    mixtures: Mixtures
    stay: Array  # (pdfs,) self-loop probabilities


class Passes(Protocol):
    """A Shard of the whole corpus, or jobs that each hold one."""

    def __call__(self, request: AlignmentPass) -> Counts: ...

    @property
    def alignments(self) -> dict[str, Array]: ...


def _smoothed_update(mixtures: Mixtures, statistics: Statistics, floor: Array, smoothing: float) -> Mixtures:
    """The M step, with each variance then moved this share of the way to their average."""
    fitted = update(mixtures, statistics, floor)
    pull = np.tensordot(statistics.counts, fitted.variances) / statistics.counts.sum() - fitted.variances
    return replace(fitted, variances=fitted.variances + smoothing * pull)


class Trainer:
    """Trains on one set of utterances, whose features have `moments` and a first column that rises with energy."""

    def __init__(
        self, passes: Passes, tree: Tree, contexts: Contexts, moments: tuple[Array, Array], options: GaussianOptions
    ) -> None:
        self._passes = passes
        self._contexts = contexts
        self._options = options
        self._roots = tree
        self.speakers: SpeakerTransforms | None = None
        self._longest = _ANY_LENGTH
        self.project(None, moments)
        self._use(tree)

    def project(self, projection: Array | None, moments: tuple[Array, Array]) -> None:
        """Go on with other features, which have these moments. The states must then be tied anew."""
        self.projection = projection
        self._moments = moments
        self._floor = self._options.variance_floor * moments[1] + MIN_VARIANCE

    def _tie(self, tying: Array, num_pdfs: int) -> None:
        self._tying = tying
        self._size = 1  # the most Gaussians that a state may have so far
        self.hmms = Hmms(flat_mixtures(num_pdfs, *self._moments), np.full(num_pdfs, _FIRST_STAY))

    def _use(self, tree: Tree) -> None:
        self.tree = tree
        self._tie(tree.pdfs(self._contexts.states), tree.num_pdfs)

    def _count(self, realign: bool) -> Counts:
        model = self.hmms.mixtures, self._tying, self._contexts, self.hmms.stay
        return self._passes(AlignmentPass(*model, realign, self._longest, self.projection, self.speakers))

    def _estimate(self, realign: bool = False) -> None:
        """One EM pass."""
        counts = self._count(realign)
        self._frames = counts.statistics.counts.sum(axis=1)
        smoothing = self._options.variance_smoothing
        mixtures = _smoothed_update(self.hmms.mixtures, counts.statistics, self._floor, smoothing)
        self.hmms = Hmms(mixtures, np.clip(1 - (counts.events + 1) / (self._frames + 2), *_STAY_RANGE))

    def flat_start(self, lengths: Sequence[int], report: Callable[[str], None]) -> None:
        self._longest = int(np.quantile(lengths, self._options.flat_start_share))
        for number in range(self._options.flat_start_passes + 1):
            self._estimate(realign=number > 0)
            report(f"flat start: {number} of {self._options.flat_start_passes} passes done")
        self._longest = _ANY_LENGTH
        if self._options.flat_start_share < 1:
            self._estimate(realign=True)

    def tie_states(self, min_frames: float = FRAMES_PER_LEAF) -> None:
        states = self._contexts.states
        self._tie(np.arange(len(states)), len(states))
        totals = self._count(realign=False).statistics.totals[:, 0]
        self.retie(grow_tree(self._roots, states, totals, self._floor, self._options.num_leaves, min_frames))

    def retie(self, tree: Tree) -> None:
        """Go on with another tree, from the alignments so far."""
        self._use(tree)
        self._estimate()

    def refine(self) -> None:
        for _ in range(self._options.passes_per_split):
            self._estimate()

    def mix_up(self, most: int, report: Callable[[str], None], realign: bool = True) -> None:
        size = self._size
        while size < most:
            size = min(2 * size, most)
            sizes = np.clip(self._frames // _FRAMES_PER_GAUSSIAN, 1, size)
            self.hmms = replace(self.hmms, mixtures=split(self.hmms.mixtures, sizes))
            self.refine()
            self._estimate(realign)
            self._size = size
            report(f"{len(sizes)} states, {np.count_nonzero(self.hmms.mixtures.weights)} Gaussians")

    def backed_off(self, general: Hmms) -> Hmms:
        """The HMMs, with the general model's for the states that these utterances never visit."""
        slots = max(hmms.mixtures.weights.shape[1] for hmms in (self.hmms, general))
        own, others = (with_slots(hmms.mixtures, slots) for hmms in (self.hmms, general))
        unheard = self._frames == 0
        for name in ("weights", "means", "variances"):
            getattr(own, name)[unheard] = getattr(others, name)[unheard]
        return Hmms(own, np.where(unheard, general.stay, self.hmms.stay))

    def alignments(self) -> dict[str, Array]:
        """Each utterance's pdfs."""
        return {key: self._tying[states].astype(np.int32) for key, states in self._passes.alignments.items()}
