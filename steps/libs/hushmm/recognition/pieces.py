"""Cutting a recording into pieces to decode. Audio is in runs of one frame shift, as (runs, samples)."""

from collections.abc import Iterable, Iterator

import numpy as np

from hushmm.base import Array

_PAUSE_RUNS = 21


def _quietest_cut(runs: Array, longest: int) -> int:
    first = longest // 3
    window = runs[first : min(longest, len(runs) - longest // 4)]
    loudness = np.log(np.einsum("ij,ij->i", window, window) + 1e-30)
    return first + _PAUSE_RUNS // 2 + int(np.argmin(np.convolve(loudness, np.ones(_PAUSE_RUNS), "valid")))


def pieces(blocks: Iterable[Array], shift: int, longest: int) -> Iterator[tuple[Array, Array]]:
    """Each piece's run numbers and runs. Cuts fall in the quietest places, and digital silence is left out."""
    spare = np.zeros(0, np.float32)
    count = 0
    places = np.zeros(0, int)
    held = np.zeros((0, shift), np.float32)
    for block in blocks:
        samples = np.concatenate([spare, block])
        runs = samples[: len(samples) // shift * shift].reshape(-1, shift)
        spare = samples[len(samples) // shift * shift :]
        live = np.flatnonzero(np.ptp(runs, axis=1) > 0)
        places = np.append(places, count + live)
        held = np.vstack([held, runs[live]])
        count = count + len(runs)
        while len(held) > longest + longest // 4:
            cut = _quietest_cut(held, longest)
            yield places[:cut], held[:cut]
            places = places[cut:]
            held = held[cut:]
    cut = _quietest_cut(held, longest) if len(held) > longest else 0
    yield from ((places[part], held[part]) for part in (slice(cut), slice(cut, None)) if len(held[part]))
