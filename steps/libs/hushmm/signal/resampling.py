"""Changing the sample rate, and the speed."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from hushmm.base import Array, InputError

MIN_RATE = 4000
MAX_RATE = 384000
_SPEED_STEPS = 48


def check_rate(rate: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"the sample rate must be between {MIN_RATE} and {MAX_RATE} Hz, not {rate}")


def resample(samples: Array, rate: int, new_rate: int) -> Array:
    if rate == new_rate:
        return samples
    check_rate(rate)
    import soxr

    return soxr.resample(samples, rate, new_rate)


def resample_blocks(blocks: Iterable[Array], rate: int, new_rate: int, row: tuple[int, ...] = ()) -> Iterator[Array]:
    """Float32 blocks, whose rows have the shape `row`. There is always at least one, which may be empty."""
    last = np.zeros((0, *row), np.float32)
    if rate != new_rate:
        import soxr

        resampler = soxr.ResampleStream(rate, new_rate, math.prod(row))
        yield from (resampler.resample_chunk(np.ascontiguousarray(block)) for block in blocks)
        last = resampler.resample_chunk(last, last=True)
    else:
        yield from blocks
    yield last


def at_speed(samples: Array, speed: float) -> tuple[Array, float]:
    """The audio played about so much faster, and the exact speed. Simple ratios resample many times as fast."""
    steps = round(_SPEED_STEPS * speed)
    return resample(samples, 400 * steps, 400 * _SPEED_STEPS), steps / _SPEED_STEPS
