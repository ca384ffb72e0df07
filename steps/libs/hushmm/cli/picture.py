"""The picture of `hushmm enhance --plot`."""

from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.enhancement.bands import CENTRES, filterbank
from hushmm.io.figures import save_figure, spectrogram_figure

_COLUMNS = 2000


class Picture:
    """Watches the enhancer, and keeps only as many frames as the image has columns."""

    def __init__(self, num_samples: int, rate: int) -> None:
        self._seconds, self._bands = num_samples / rate, np.flatnonzero(rate / 2 > CENTRES)
        self._step = num_samples // filterbank(rate).framing.shift // _COLUMNS + 1
        self._seen, self._kept = 0, [np.zeros((0, 2 * len(self._bands) + 1))]

    def __call__(self, energies: Array, gains: Array, presence: Array) -> None:
        columns = np.column_stack([energies[:, self._bands], (energies * gains**2)[:, self._bands], presence])
        self._kept.append(columns[-self._seen % self._step :: self._step].copy())
        self._seen += len(columns)

    def save(self, path: Path) -> None:
        before, after, presence = np.split(np.vstack(self._kept), [len(self._bands), -1], axis=1)
        panels, curves = {"Before": before, "After": after}, {"Speech presence": presence[:, 0]}
        save_figure(spectrogram_figure(panels, CENTRES[self._bands], self._seconds, curves), path)
