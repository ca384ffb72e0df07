"""Drawing spectrograms, and saving figures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hushmm.base import Array, InputError
from hushmm.io.streams import open_output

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
    heights = [2] * len(panels) + [1] * len(curves)
    rows = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    top = 10 * np.log10(max(power.max(initial=1e-20) for power in panels.values()))
    edges = np.interp(np.arange(len(hertz) + 1) - 0.5, np.arange(len(hertz)), hertz / 1000)
    for axes, (title, power) in zip(rows, panels.items(), strict=False):
        if len(power):
            decibels = 10 * np.log10(power.T + 1e-30)
            times = np.linspace(0, seconds, len(power) + 1)
            axes.pcolorfast(times, edges, decibels, vmin=top - _RANGE_DB, vmax=top, cmap="magma")
        axes.set_ylabel("kHz")
        axes.set_title(title, loc="left", fontsize=10, parse_math=False)
    for axes, (title, values) in zip(rows[len(panels) :], curves.items(), strict=True):
        axes.plot((np.arange(len(values)) + 0.5) * seconds / max(len(values), 1), values, linewidth=1)
        axes.set_title(title, loc="left", fontsize=10, parse_math=False)
        axes.set_ylim(-0.05, 1.05)
    rows[-1].set_xlabel("seconds")
    return figure
