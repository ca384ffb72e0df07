"""Mixtures of diagonal Gaussians, one mixture per pdf."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hushmm.base import Array, InputError

_NEGLIGIBLE = -40.0  # log-ratio below which exp would only make slow denormal numbers
_BLOCK_VALUES = 1 << 17  # scores per block: small enough to stay in cache


@dataclass(frozen=True)
class Mixtures:
    """A pdf with fewer Gaussians than the largest has zero weights in its spare slots."""

    weights: Array  # (pdfs, slots)
    means: Array  # (pdfs, slots, dim)
    variances: Array  # (pdfs, slots, dim)

    def __post_init__(self) -> None:
        if not self.weights.shape + self.means.shape[2:3] == self.means.shape == self.variances.shape:
            raise InputError("the weights, means and variances of the Gaussians differ in shape")

    @property
    def dim(self) -> int:
        return self.means.shape[2]

    def select(self, pdfs: Array | slice) -> "Mixtures":
        return Mixtures(self.weights[pdfs], self.means[pdfs], self.variances[pdfs])

    def merged(self) -> "Mixtures":
        """One Gaussian for each pdf, with the mixture's mean and variance."""
        weights = self.weights[..., None]
        means = (weights * self.means).sum(axis=1, keepdims=True)
        variances = (weights * (self.variances + (self.means - means) ** 2)).sum(axis=1, keepdims=True)
        return Mixtures(np.ones((len(means), 1)), means, variances)

    def as_one(self, pdf_weights: Array) -> "Mixtures":
        """All the Gaussians as the mixture of a single pdf."""
        weights = (self.weights * pdf_weights[:, None]).reshape(1, -1) / pdf_weights.sum()
        return Mixtures(weights, self.means.reshape(1, -1, self.dim), self.variances.reshape(1, -1, self.dim))

    @cached_property
    def _linear_form(self) -> tuple[Array, Array]:
        """A centre, and the (slots, pdfs, 2 dim + 1) matrix that maps [x, x^2, 1] about it to scores."""
        centre = self.means[:, 0].mean(axis=0)  # float32 would lose the variances of far-off means
        means = self.means - centre
        precisions = 1 / self.variances
        constants = np.where(self.weights > 0, np.log(np.maximum(self.weights, 1e-30)), -1e20)
        constants -= 0.5 * (np.log(2 * np.pi * self.variances) + means**2 * precisions).sum(axis=2)
        form = np.concatenate([means * precisions, -0.5 * precisions, constants[..., None]], axis=2)
        return centre, np.ascontiguousarray(form.transpose(1, 0, 2))

    @cached_property
    def _single_form(self) -> Array:
        return self._linear_form[1].astype("f", copy=False)

    def _expand(self, frames: Array) -> tuple[Array, Array]:
        if frames.shape[1] != self.dim:
            raise InputError(f"the features have {frames.shape[1]} values, but the model has {self.dim}")
        centre, form = self._linear_form
        form = self._single_form if frames.dtype == np.float32 else form.astype(frames.dtype, copy=False)
        return moments(frames - centre.astype(frames.dtype)), form

    def log_likelihoods(self, frames: Array, pdfs: Array | slice = slice(None)) -> Array:
        """(frames, dim) -> log p(frame | pdf) as (frames, chosen pdfs), in the frames' precision."""
        terms, form = self._expand(frames)
        form = form[:, pdfs]
        result = np.empty((form.shape[1], len(frames)), frames.dtype)
        step = max(_BLOCK_VALUES // form[..., 0].size, 128)
        for start in range(0, len(frames), step):
            result[:, start : start + step] = _pool(form, terms[start : start + step])[0]
        return result.T

    def posteriors(self, frames: Array, pdfs: Array | slice = slice(None)) -> tuple[Array, Array]:
        """`log_likelihoods`, and each Gaussian's share of its pdf (eq. 29) as (frames, pdfs, slots)."""
        terms, form = self._expand(frames)
        log_likelihoods, shares, totals = _pool(form[:, pdfs], terms)
        shares /= totals
        return log_likelihoods.T, shares.T


def moments(frames: Array) -> Array:
    """(frames, dim) -> [x, x^2, 1] as (frames, 2 dim + 1)."""
    dim = frames.shape[1]
    terms = np.empty((len(frames), 2 * dim + 1), frames.dtype)
    terms[:, :dim] = frames
    np.square(frames, out=terms[:, dim:-1])
    terms[:, -1] = 1
    return terms


def _pool(form: Array, terms: Array) -> tuple[Array, Array, Array]:
    scores = (form.reshape(-1, form.shape[2]) @ terms.T).reshape(*form.shape[:2], len(terms))
    best = scores.max(axis=0)
    scores -= best
    np.exp(scores.clip(_NEGLIGIBLE, 0, out=scores), out=scores)  # thrice as fast as np.maximum
    totals = scores.sum(axis=0)
    return best + np.log(totals), scores, totals
