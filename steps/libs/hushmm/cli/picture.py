"""The picture of `hushmm enhance --plot`."""

from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.enhancement.bands import CENTRES, filterbank
from hushmm.io.figures import save_figure, spectrogram_figure

_COLUMNS = 1000


class Picture:
    """Watches the enhancer, and keeps only about as many frames as the image has columns."""

    def __init__(self, rate: int) -> None:
        self._bank = filterbank(rate)
        self._bands = np.flatnonzero(rate / 2 > CENTRES)
        self._step = 1
        self._seen = 0
        self._kept = np.zeros((0, 2, len(self._bands)))

    def __call__(self, before: Array, after: Array) -> None:
        chosen = slice(-self._seen % self._step, None, self._step)
        energies = [self._bank.energies(spectra[chosen])[:, self._bands] for spectra in (before, after)]
        self._kept = np.vstack([self._kept, np.stack(energies, axis=1)])
        self._seen = self._seen + len(before)
        while len(self._kept) > 2 * _COLUMNS:
            self._kept = self._kept[::2]
            self._step = 2 * self._step

    def save(self, path: Path) -> None:
        before = self._kept[:, 0]
        after = self._kept[:, 1]
        presence = np.sqrt(after.sum(axis=1) / (before.sum(axis=1) + 1e-30)).clip(max=1)
        seconds = self._seen * self._bank.framing.shift / self._bank.framing.rate
        panels = {"Before": before, "After": after}
        curves = {"Speech presence: the share that is kept": presence}
        save_figure(spectrogram_figure(panels, CENTRES[self._bands], seconds, curves), path)
