"""Changing the sample rate."""

from hushmm.base import Array, InputError

MIN_RATE, MAX_RATE = 4000, 384000


def check_rate(rate: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"the sample rate must be between {MIN_RATE} and {MAX_RATE} Hz, not {rate}")


def resample(samples: Array, rate: int, new_rate: int) -> Array:
    if rate == new_rate:
        return samples
    check_rate(rate)
    import soxr

    return soxr.resample(samples, rate, new_rate)
