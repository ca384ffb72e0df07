"""Maximum-likelihood estimation of Gaussian mixtures: statistics, the update and splitting."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array
from hushmm.hmm.gaussians import Mixtures, moments

MIN_VARIANCE = 1e-6
_MIN_OCCUPANCY = 1e-3  # frames; a Gaussian with less keeps its parameters
_SPLIT_OFFSET = 0.2  # standard deviations


@dataclass(frozen=True)
class Statistics:
    """Occupancy-weighted sums of [x, x^2, 1]. Those of separate data add up."""

    totals: Array  # (pdfs, slots, 2 dim + 1)

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(self.totals + other.totals)

    @property
    def counts(self) -> Array:
        return self.totals[..., -1]

    @property
    def sums(self) -> Array:
        return self.totals[..., : self.totals.shape[2] // 2]

    @property
    def squares(self) -> Array:
        return self.totals[..., self.totals.shape[2] // 2 : -1]

    def means_and_variances(self) -> tuple[Array, Array]:
        counts = np.maximum(self.counts, _MIN_OCCUPANCY)[..., None]
        means = self.sums / counts
        return means, self.squares / counts - means**2


@dataclass(frozen=True)
class Counts:
    """All that a training pass gathers. Those of separate jobs add up."""

    statistics: Statistics
    events: Array  # crossings of each transition, or visits to each pdf
    log_likelihood: float = 0.0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.statistics + other.statistics, self.events + other.events, self.log_likelihood + other.log_likelihood
        )


def soft_statistics(frames: Array, occupancy: Array) -> Statistics:
    """Frames (frames, dim) with each Gaussian's posterior (frames, pdfs, slots)."""
    _, pdfs, slots = occupancy.shape
    centre = frames.mean(axis=0)  # sums of squares about zero would drown the variances in float32
    flat = occupancy.T.reshape(slots * pdfs, -1)
    totals = (flat @ moments(frames - centre)).astype(np.float64).reshape(slots, pdfs, -1)
    result = Statistics(totals.transpose(1, 0, 2))
    shift = result.counts[..., None] * centre
    result.squares[...] += centre * (2 * result.sums + shift)
    result.sums[...] += shift
    return result


def _sort_by_pdf(pdfs: Array) -> tuple[Array, Array, Array]:
    """The frame numbers in order of pdf, the pdfs that occur, and where each one's frames start."""
    order = np.argsort(pdfs, kind="stable")
    present, starts = np.unique(pdfs[order], return_index=True)
    return order, present, starts


def rows_by_pdf(pdfs: Array) -> Iterator[tuple[int, Array]]:
    """Each pdf of an alignment, with its frame numbers."""
    order, present, starts = _sort_by_pdf(pdfs)
    return zip(present.tolist(), np.split(order, starts[1:]), strict=False)


def aligned_statistics(mixtures: Mixtures, frames: Array, pdfs: Array) -> Statistics:
    """Frames (frames, dim), each assigned to the one pdf in `pdfs` (frames,)."""
    totals = np.zeros((*mixtures.weights.shape, 2 * mixtures.dim + 1))
    if mixtures.weights.shape[1] == 1 and len(frames):
        order, present, starts = _sort_by_pdf(pdfs)
        totals[present, 0] = np.add.reduceat(moments(frames[order].astype(np.float64)), starts)
        return Statistics(totals)
    for pdf, rows in rows_by_pdf(pdfs):
        group = frames[rows]
        totals[pdf] = soft_statistics(group, mixtures.posteriors(group, slice(pdf, pdf + 1))[1]).totals[0]
    return Statistics(totals)


def pooled_moments(utterances: Iterable[Array]) -> tuple[Array, Array]:
    """The mean and variance of all the frames."""
    totals = np.sum([moments(frames.astype(np.float64)).sum(axis=0) for frames in utterances], axis=0)
    mean, variance = Statistics(totals[None, None]).means_and_variances()
    return mean[0, 0], variance[0, 0]


def flat_mixtures(num_pdfs: int, mean: Array, variance: Array) -> Mixtures:
    """The same single Gaussian for every pdf."""
    shape = (num_pdfs, 1, 1)
    return Mixtures(np.ones(shape[:2]), np.tile(mean, shape), np.tile(np.maximum(variance, MIN_VARIANCE), shape))


def update(mixtures: Mixtures, statistics: Statistics, variance_floor: Array) -> Mixtures:
    """The M step. Starved Gaussians and pdfs keep what they had."""
    alive = mixtures.weights > 0
    fed = (statistics.counts >= _MIN_OCCUPANCY) & alive
    means, variances = statistics.means_and_variances()
    variances = np.maximum(variances, np.maximum(variance_floor, MIN_VARIANCE))
    counts = np.where(alive, np.maximum(statistics.counts, 1e-10), 0)
    return Mixtures(
        np.where(fed.any(axis=1, keepdims=True), counts / counts.sum(axis=1, keepdims=True), mixtures.weights),
        np.where(fed[..., None], means, mixtures.means),
        np.where(fed[..., None], variances, mixtures.variances),
    )


def with_slots(mixtures: Mixtures, slots: int) -> Mixtures:
    """A copy with room for at least so many Gaussians in each pdf. The new ones have no weight."""
    padding = ((0, 0), (0, max(slots - mixtures.weights.shape[1], 0)), (0, 0))
    means = np.pad(mixtures.means, padding, mode="edge")
    variances = np.pad(mixtures.variances, padding, mode="edge")
    return Mixtures(np.pad(mixtures.weights, padding[:2]), means, variances)


def split(mixtures: Mixtures, sizes: Array) -> Mixtures:
    """Halve each pdf's heaviest Gaussian until pdf p has `sizes[p]` of them."""
    used = (mixtures.weights > 0).sum(axis=1)
    padded = with_slots(mixtures, int(sizes.max()))
    weights = padded.weights
    means = padded.means
    variances = padded.variances
    for slot in range(1, weights.shape[1]):
        pdfs = np.flatnonzero((used <= slot) & (slot < sizes))
        parents = weights[pdfs].argmax(axis=1)
        # A new direction for each split, or siblings would all line up along one diagonal.
        signs = np.random.default_rng(slot).choice([-1, 1], mixtures.dim)
        offsets = _SPLIT_OFFSET * signs * np.sqrt(variances[pdfs, parents])
        weights[pdfs, parents] /= 2
        weights[pdfs, slot] = weights[pdfs, parents]
        variances[pdfs, slot] = variances[pdfs, parents]
        means[pdfs, slot] = means[pdfs, parents] + offsets
        means[pdfs, parents] -= offsets
    return Mixtures(weights, means, variances)
