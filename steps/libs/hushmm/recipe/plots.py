"""The figures of the report."""

import math

import numpy as np
from matplotlib.figure import Figure

from hushmm.recipe.table import Table
from hushmm.recipe.tables import Score, grouped, pooled, with_snr
from hushmm.recognition.scoring import error_rate, interval

Curve = tuple[list[float] | list[str], list[float], list[tuple[float, float]]]  # x, WER, and intervals if any


def _panels(title: str, panels: dict[str, dict[str, Curve]], scores: list[Score]) -> Figure:
    systems = list(grouped(scores, lambda score: score.system))  # all of them, so that each keeps its style throughout
    columns = min(len(panels), 3)
    lines = math.ceil(len(panels) / columns)
    figure = Figure((max(3.3 * columns, 6), 2.7 * lines + 0.8 + 0.2 * (len(systems) // 4)), layout="constrained")
    grid = figure.subplots(lines, columns, squeeze=False).ravel()
    handles = {}
    for axes, (name, curves) in zip(grid, panels.items(), strict=False):
        for system, (places, rates, intervals) in curves.items():
            index = systems.index(system)
            style = {"color": f"C{index % 10}", "marker": "os^vD"[index % 5], "linestyle": "-" if index < 10 else "--"}
            (handles[system],) = axes.plot(places, rates, markersize=4, linewidth=1.3, **style)
            if intervals:
                axes.fill_between(places, *np.transpose(intervals), color=style["color"], alpha=0.15, linewidth=0)
                axes.set_xticks(places)
        axes.set_title(name, fontsize=10, parse_math=False)
        axes.set(xlabel="SNR (dB)", ylabel="WER (%)", ylim=(0, None))
        axes.grid(alpha=0.3)
    for axes in grid[len(panels) :]:
        axes.remove()
    figure.suptitle(title, fontsize=11, parse_math=False)
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=4, frameon=False)
    return figure


def wer_figure(scores: list[Score]) -> Figure | None:
    def curve(own: list[Score]) -> Curve:
        counts = [pooled([score]) for score in own]
        return ([score.snr for score in own], [float(error_rate(c)) for c in counts], [interval(c) for c in counts])

    panels = {
        noise: {system: curve(own) for system, own in grouped(heard, lambda score: score.system).items()}
        for noise, heard in grouped(with_snr(scores), lambda score: score.noise).items()
    }
    return _panels("WER against SNR, with 95% bootstrap intervals", panels, scores) if panels else None


def table_figure(table: Table, scores: list[Score]) -> Figure:
    """A panel for each first label and a line for each second. The last column, the mean, is left out."""
    places = [name.removesuffix(" dB") for name in table.rows[0][2:-1]]
    panels = dict[str, dict[str, Curve]]()
    for panel, system, *cells, _ in table.rows[1:]:
        panels.setdefault(panel, {})[system] = (
            places,
            [math.nan if cell == "-" else float(cell) for cell in cells],
            [],
        )
    return _panels(table.title, panels, scores)
