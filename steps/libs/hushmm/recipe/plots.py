"""Plots of WER against SNR: as files, and as the panels of the report, in which each system can be hidden."""

import io
import math
import re
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.colors import TABLEAU_COLORS, to_hex
from matplotlib.figure import Figure

from hushmm.recipe.table import Table
from hushmm.recipe.tables import Score, grouped, pooled, with_snr
from hushmm.recognition.scoring import error_rate, interval

_MARKERS = dict(zip("os^vDPX", "●■▲▼◆✚✖", strict=True))
_COLOURS = [*TABLEAU_COLORS, "black", "gold", "darkgreen", "magenta", "navy", "lightgreen"]  # these pair in 112 ways


class Curve(NamedTuple):
    snrs: list[float]
    rates: list[float]
    intervals: list[tuple[float, float]]  # if any


Panels = dict[str, dict[str, Curve]]  # by panel and system


def style_of(number: int) -> tuple[str, str, str]:
    """A system's colour, its marker, and that as a character."""
    return to_hex(_COLOURS[number % len(_COLOURS)]), *list(_MARKERS.items())[number % len(_MARKERS)]


def wer_panels(scores: list[Score]) -> Panels:
    def curve(own: list[Score]) -> Curve:
        counts = [pooled([score]) for score in own]
        return Curve([score.snr for score in own], [float(error_rate(c)) for c in counts], list(map(interval, counts)))

    return {
        noise: {system: curve(own) for system, own in grouped(heard, lambda score: score.system).items()}
        for noise, heard in grouped(with_snr(scores), lambda score: score.noise).items()
    }


def table_panels(table: Table) -> Panels:
    """A panel for each first label and a line for each second. A band of SNRs stands at its middle."""
    bands = (re.split(r"(?<=\d)-", name.removesuffix(" dB")) for name in table.rows[0][2:-1])
    snrs = [float(np.mean(list(map(float, edges)))) for edges in bands]
    panels: Panels = {}
    for panel, system, *cells, _ in table.rows[1:]:
        points = [(snr, float(cell)) for snr, cell in zip(snrs, cells, strict=True) if cell != "-"]
        panels.setdefault(panel, {})[system] = Curve([snr for snr, _ in points], [rate for _, rate in points], [])
    return panels


def _draw(axes: Any, name: str, curves: dict[str, Curve], systems: list[str]) -> None:
    """`systems` are all of the experiment's, so that each keeps its style throughout."""
    for system, (snrs, rates, intervals) in curves.items():
        colour, marker, _ = style_of(systems.index(system))
        tag = f"system{systems.index(system)}"
        axes.plot(snrs, rates, color=colour, marker=marker, markersize=5, linewidth=1.3, label=system, gid=tag)
        if intervals:
            axes.fill_between(snrs, *np.transpose(intervals), color=colour, alpha=0.15, linewidth=0, gid=tag)
    axes.set_title(name, fontsize=10, parse_math=False)
    axes.set_xticks(sorted({snr for curve in curves.values() for snr in curve.snrs}))
    axes.set(xlabel="SNR (dB)", ylabel="WER (%)", ylim=(0, None))
    axes.grid(alpha=0.3)


def whole_figure(title: str, panels: Panels, systems: list[str]) -> Figure:
    columns = min(len(panels), 3)
    lines = math.ceil(len(panels) / columns)
    figure = Figure((max(3.3 * columns, 6), 2.7 * lines + 0.8 + 0.2 * (len(systems) // 4)), layout="constrained")
    grid = figure.subplots(lines, columns, squeeze=False).ravel()
    for axes, (name, curves) in zip(grid, panels.items(), strict=False):
        _draw(axes, name, curves, systems)
    for axes in grid[len(panels) :]:
        axes.remove()
    handles = {line.get_label(): line for axes in grid for line in axes.lines}
    figure.suptitle(title, fontsize=11, parse_math=False)
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=4, frameon=False)
    return figure


def panel_svg(name: str, curves: dict[str, Curve], systems: list[str]) -> str:
    """An svg element, in which the parts of the nth system have the class system<n>."""
    figure = Figure((3.6, 3))
    _draw(figure.add_axes((0.16, 0.15, 0.81, 0.76)), name, curves, systems)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(buffer := io.StringIO(), format="svg", metadata={"Date": None, "Creator": None})
    text = buffer.getvalue()
    return text[text.index("<svg") :].replace('<g id="system', '<g class="system')
