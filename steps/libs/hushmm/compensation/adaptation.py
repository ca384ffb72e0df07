"""Adapting Gaussian means to a little labelled speech: MLLR, MAP and vector field smoothing."""

from dataclasses import dataclass, replace

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.hmm.estimation import Statistics
from hushmm.hmm.gaussians import Mixtures

METHODS = ("mllr", "map", "vfs")


@dataclass(frozen=True)
class AdaptationOptions(Options):
    methods: tuple[str, ...] = option(METHODS, "Any of mllr, map and vfs; they run in that order.")
    mllr_prior: float = option(700.0, "Frames' worth of pull on a class's transform, towards the global one.", 1e-6)
    map_prior: float = option(10.0, "Frames' worth of trust in a Gaussian's prior mean.", 1e-9)
    vfs_neighbours: int = option(8, "Seen Gaussians whose moves each Gaussian shares.", 1)
    vfs_fuzziness: float = option(1.0, "Reach of that sharing, in squared deviations per dimension.", 0.001)
    adaptation_passes: int = option(2, "Rounds of aligning and adapting.", 1, 50)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not set(self.methods) <= set(METHODS):
            raise InputError(f"--methods takes {', '.join(METHODS)}, not '{' '.join(self.methods)}'")


@dataclass(frozen=True)
class ClassOptions(Options):
    vowel_groups: tuple[str, ...] = option(
        ("AA+AE+AH+AW+AY", "IH+IY", "UH+UW", "EH+ER+EY", "AO+OW+OY"), "MLLR classes besides silence and consonants."
    )


def regression_classes(phones: list[str], options: ClassOptions) -> Array:
    """From each pdf's phone: 0 for silence, 1 for consonants and whole words, and from 2 on the vowel groups."""
    classes = {"": 0}
    for number, group in enumerate(options.vowel_groups, 2):
        classes |= dict.fromkeys(group.upper().split("+"), number)
    return np.array([classes.get(phone.upper().rstrip("012") or phone, 1) for phone in phones])  # digits mark stress


def _regression(means: Array, precisions: Array, counts: Array, sums: Array) -> Array:
    """The means after the affine transform that maximises the likelihood. All are (gaussians, ...)."""
    extended = np.column_stack([np.ones(len(means)), means - means.mean(axis=0)])
    normal = (extended.T * (counts * precisions.T)[:, None]) @ extended  # (dim, dim + 1, dim + 1)
    # A class with fewer Gaussians than dimensions has many solutions, all with the same means.
    normal += 1e-10 * np.eye(extended.shape[1]) * normal[:, :1, :1]
    return extended @ np.linalg.solve(normal, ((sums * precisions).T @ extended)[..., None])[..., 0].T


def mllr(mixtures: Mixtures, statistics: Statistics, classes: Array, prior_frames: float) -> Mixtures:
    """One transform for each class of pdfs, drawn towards a global one, which is drawn towards the identity."""
    means = mixtures.means.copy()
    for members in [np.ones(len(classes), bool), *(classes == label for label in np.unique(classes))]:
        chosen = members[:, None] & (mixtures.weights > 0)
        prior = prior_frames / chosen.sum()
        counts = statistics.counts[chosen] + prior
        sums = statistics.sums[chosen] + prior * means[chosen]
        means[chosen] = _regression(mixtures.means[chosen], 1 / mixtures.variances[chosen], counts, sums)
    return replace(mixtures, means=means)


def map_means(mixtures: Mixtures, statistics: Statistics, prior_frames: float) -> Mixtures:
    means = (prior_frames * mixtures.means + statistics.sums) / (prior_frames + statistics.counts[..., None])
    return replace(mixtures, means=means)


def smooth_field(before: Mixtures, after: Mixtures, counts: Array, neighbours: int, fuzziness: float) -> Mixtures:
    """VFS: every Gaussian, seen or not, moves by a weighted mean of the moves of the nearest seen ones."""
    seen = np.flatnonzero(counts.ravel() >= 0.5)
    if not len(seen):
        return after
    points = (before.means / np.sqrt(before.variances.mean(axis=(0, 1)))).reshape(-1, before.dim)
    squares = (points**2).sum(axis=1)
    distances = (squares[:, None] + squares[seen] - 2 * points @ points[seen].T) / before.dim
    nearest = np.argpartition(distances, min(neighbours, len(seen)) - 1, axis=1)[:, :neighbours]
    distances = np.take_along_axis(distances, nearest, axis=1)
    weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / fuzziness) * np.sqrt(
        counts.ravel()[seen[nearest]]
    )
    moves = (after.means - before.means).reshape(-1, before.dim)[seen[nearest]]
    field = np.einsum("gk,gkd->gd", weights / weights.sum(axis=1, keepdims=True), moves)
    return replace(before, means=before.means + field.reshape(before.means.shape))


def adapt_means(mixtures: Mixtures, statistics: Statistics, classes: Array, options: AdaptationOptions) -> Mixtures:
    if "mllr" in options.methods:
        mixtures = mllr(mixtures, statistics, classes, options.mllr_prior)
    if not {"map", "vfs"} & set(options.methods):
        return mixtures
    # Without MAP, VFS smooths the maximum-likelihood moves.
    moved = map_means(mixtures, statistics, options.map_prior if "map" in options.methods else 1e-3)
    if "vfs" not in options.methods:
        return moved
    return smooth_field(mixtures, moved, statistics.counts, options.vfs_neighbours, options.vfs_fuzziness)
