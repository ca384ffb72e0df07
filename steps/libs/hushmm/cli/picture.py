"""The picture of `hushmm enhance --plot`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hushmm.base import Array, InputError
from hushmm.enhancement.bands import CENTRES, filterbank
from hushmm.io.streams import open_output

_COLUMNS = 2000
_RANGE_DB = 70


def save_figure(figure: Figure, path: Path) -> None:
    kind = path.suffix[1:].lower()
    if kind not in ("png", "svg", "pdf", "jpg", "jpeg"):
        raise InputError(f"{path}: a plot's suffix must be .png, .svg, .pdf or .jpg")
    with open_output(path) as stream:
        figure.savefig(stream, format=kind, dpi=110)


def spectrogram_figure(panels: dict[str, Array], hertz: Array, seconds: float, curves: dict[str, Array]) -> Figure:
    """Power spectrograms (frames, bands) on one colour scale, above curves between 0 and 1."""
    figure = Figure((9, 1.7 * len(panels) + 1.3), layout="constrained")
    rows = figure.subplots(len(panels) + 1, sharex=True, height_ratios=[2] * len(panels) + [1])
    top = 10 * np.log10(max(power.max(initial=1e-20) for power in panels.values()))
    edges = np.interp(np.arange(len(hertz) + 1) - 0.5, np.arange(len(hertz)), hertz / 1000)
    for axes, (title, power) in zip(rows, panels.items(), strict=False):
        if len(power):
            decibels = 10 * np.log10(power.T + 1e-30)
            axes.pcolorfast((0, seconds), edges, decibels, vmin=top - _RANGE_DB, vmax=top, cmap="magma")
        axes.set_ylabel("kHz")
        axes.set_title(title, loc="left", fontsize=10, parse_math=False)
    for title, values in curves.items():
        rows[-1].plot((np.arange(len(values)) + 0.5) * seconds / max(len(values), 1), values, linewidth=1)
        rows[-1].set_title(title, loc="left", fontsize=10, parse_math=False)
    rows[-1].set(xlabel="seconds", ylim=(-0.05, 1.05))
    return figure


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
