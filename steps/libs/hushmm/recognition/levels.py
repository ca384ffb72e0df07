"""Gates, codecs and editors change a recording's level. This finds the parts of a piece that share one noise.

Audio is in runs of one frame shift, as (runs, samples). Levels are in dB.
"""

from collections.abc import Iterator

import numpy as np

from hushmm.base import Array
from hushmm.signal.mixing import amplitude
from hushmm.signal.morphology import sliding, sliding_mean, sustained

_FLOOR_REACH = 60  # runs to either side: longer than a word
_STEP_DB = 9.0  # a floor that is this much lower is another noise
_PLATEAU_DB, _PLATEAU_SHARE = 5.0, 0.2  # noise, unlike fluent speech, spends this share of the time so near its floor
_GAP_DB, _GAP_SHARE = 8.0, 0.12  # and has so few runs, against those, in this range below it
_CHASM_DB = 30.0  # no pause lies this far below the troughs of fluent speech
_SPEECH_DB = 6.0  # a stretch with no peaks so far above its floor is noise alone
_FAINT_SPEECH_DB, _FAINT_DB = 10.0, 25.0  # the same, if its floor is so far below the loudest: it is likelier a tail
_SPEECH_SWING_DB = 8.0  # the most that the peaks of speech differ, of themselves, across a jump
_SHORTEST_PART = 30  # runs
_JUMP_REACH = 250  # runs to either side that show a jump
_MOST_JUMPS = 6


def _levels(runs: Array) -> Array:
    """In dB, with the bass weighed down, since rumble flutters too much to show a floor."""
    return 10 * np.log10(np.diff(runs).var(axis=1) + 1e-30)


def _above_the_gaps(levels: Array, smoothed: Array) -> Array:
    """Which runs are not far below the noise, as the pauses that a gate or a codec has emptied are."""
    ordered = np.sort(smoothed)
    edges = np.arange(ordered[-1], ordered[0] + _GAP_DB, -1.0)
    below, under, within = (np.searchsorted(ordered, edges + offset) for offset in (-_GAP_DB, 0, _PLATEAU_DB))
    plateau = within - under
    is_noise = (plateau > np.maximum(_PLATEAU_SHARE * (len(ordered) - under), _SHORTEST_PART)) & (
        under - below < _GAP_SHARE * plateau
    )
    if not is_noise.any():
        return np.ones(len(levels), bool)
    return -sustained(-levels, 1) > edges[is_noise][0] - _GAP_DB / 2


def _ranked(values: Array, share: float) -> float:
    return float(np.partition(values, int(share * len(values)))[int(share * len(values))])


def _sides(row: int) -> tuple[slice, slice]:
    return slice(max(row - _JUMP_REACH, 0), row - 1), slice(row + 2, row + _JUMP_REACH)


def _rise(runs: Array) -> tuple[float, int, float]:
    """How clearly the gain jumps up, at which row, and by how much. Speech and noise must both jump."""
    levels = _levels(runs)
    plain = sliding_mean(10 * np.log10(runs.var(axis=1) + 1e-30), 2)
    smoothed = sliding_mean(levels, 1)
    steps = np.convolve(np.pad(levels, (2, 1), mode="edge"), [0.5, 0.5, -0.5, -0.5], "valid")
    rises = []
    for row in np.flatnonzero((steps == sliding(np.maximum, steps, 2)) & (steps > _STEP_DB / 2)).tolist():
        if _SHORTEST_PART < row < len(runs) - _SHORTEST_PART:
            before, after = (smoothed[side] for side in _sides(row))
            rise = _ranked(after, 0.1) - _ranked(before, 0.1)
            # Too early a row has the old floor behind it, and too late a one has the new floor ahead of it.
            troughs = after.min() - before[-_FLOOR_REACH:].min()
            if min(troughs + 3, rise) > _STEP_DB - 1:
                rises.append((float(troughs - abs(steps[row] - rise) / 2 + rise), row, rise))
    if not rises:
        return 0.0, 0, 0.0
    clarity, row, rise = max(rises)
    earlier, later = _sides(row)
    spoken = max(_ranked(v[earlier], 0.97) - _ranked(v[earlier], 0.1) for v in (smoothed, plain)) > _SPEECH_DB + 2
    peaks = _ranked(plain[later], 0.97) - _ranked(plain[earlier], 0.97)
    return clarity * (spoken and abs(peaks - rise) < min(rise / 2, _SPEECH_SWING_DB)), row, rise


def _jump(runs: Array) -> tuple[int, float] | None:
    up, row, rise = _rise(runs)
    down, from_end, fall = _rise(runs[::-1])
    return None if not up + down else (row, rise) if up > down else (len(runs) - from_end, -fall)


def levelled(runs: Array) -> Array:
    """With the jumps of the gain undone."""
    for _ in range(_MOST_JUMPS):
        if not (jump := _jump(runs)):
            break
        row, decibels = jump
        runs = np.vstack([runs[:row], runs[row:] * amplitude(-decibels)])
    return runs


def parts_by_noise(runs: Array) -> Iterator[Array]:
    """The row numbers of each part whose noise is at one level, the loudest first. Other rows hold no speech."""
    levels = _levels(runs)
    smoothed = sliding_mean(levels, 2)
    floor = sustained(smoothed, _FLOOR_REACH)
    rest = np.arange(len(runs))
    while len(rest):
        is_high = floor[rest] > floor[rest].max() - _STEP_DB
        is_first = len(rest) == len(runs)
        rows = rest[is_high]
        level = np.median(floor[rows])
        if np.mean(smoothed[rows] < level + _PLATEAU_DB + 1) < _PLATEAU_SHARE:
            rows = rest[floor[rest] > level - _CHASM_DB]
        rest = np.setdiff1d(rest, rows)
        needed = np.interp(floor.max() - level, [_STEP_DB, _FAINT_DB], [_SPEECH_DB, _FAINT_SPEECH_DB])
        if is_first or (len(rows) >= _SHORTEST_PART and np.percentile((smoothed - floor)[rows], 95) > needed):
            yield rows[_above_the_gaps(levels[rows], smoothed[rows])]
