"""The Python calls: hushmm.enhance and hushmm.recognize."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hushmm.base import Array, InputError, blame
from hushmm.enhancement.gains import EnhanceOptions, Enhancer
from hushmm.enhancement.stream import MAX_CHANNELS, enhance_stream, noise_energies
from hushmm.io.models import load_model
from hushmm.signal.resampling import check_rate

if TYPE_CHECKING:
    from hushmm.recognition.blind import Word

PRETRAINED = Path(__file__).parent / "pretrained" / "enhancer"
_BLOCK_SAMPLES = 1 << 18
_LOUDEST = 1e12  # float32 could not square the spectra of more


@lru_cache(maxsize=4)
def _load(folder: Path, version: object, recogniser: bool) -> Any:
    if not recogniser:
        return load_model(folder, Enhancer, hint="; use a folder from hushmm train")
    from hushmm.recognition.blind import BlindRecogniser, Transcriber

    return Transcriber(load_model(folder, BlindRecogniser, hint="; use a recipe's pmc, vts or robust"))


def cached_model(folder: str | Path, recogniser: bool = False) -> Any:
    """A model is read once, and again if it has been replaced."""
    path = Path(folder).absolute()
    versions = tuple((file.stat().st_ino, file.stat().st_mtime_ns) for file in path.glob("model.yaml"))
    return _load(path, versions, recogniser)


def _by_channel(samples: Array) -> Array:
    """A (samples, channels) view. An array with more columns than rows, and few rows, is channels first."""
    if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2):
        raise InputError(f"expected real samples in one or two axes, not {samples.dtype} of shape {samples.shape}")
    if samples.ndim == 1:
        return samples[:, None]
    rows, columns = samples.shape
    view = samples.T if columns > MAX_CHANNELS or 0 < rows < columns > 8 or not columns else samples
    if view.shape[1] > MAX_CHANNELS:
        raise InputError(f"an array of shape {samples.shape} has more than {MAX_CHANNELS} channels either way")
    return view


def _integer_scale(dtype: np.dtype[Any]) -> tuple[float, float]:
    """The value of silence, and the distance from it to full scale."""
    half = 2.0 ** (8 * dtype.itemsize - 1)
    return (half if dtype.kind == "u" else 0.0), half


def as_float(samples: Array) -> Array:
    if samples.dtype.kind != "f":
        zero, full = _integer_scale(samples.dtype)
        return (samples.astype("f") - zero) / full
    if not max(float(samples.max(initial=0)), -float(samples.min(initial=0))) < _LOUDEST:
        raise InputError("the audio holds NaN, infinite or absurdly large samples")
    return samples.astype("f", copy=False)


def _whole_rate(rate: float) -> int:
    check_rate(rate)
    return round(rate)


def enhance(
    samples: ArrayLike,
    rate: int,
    *,
    model: str | Path | None = None,
    noise: ArrayLike | None = None,
    estimator: str = EnhanceOptions.estimator,
    max_attenuation: float = EnhanceOptions.max_attenuation,
) -> Array:
    """Remove the noise from speech. The result has the shape and type of `samples`.

    `samples` is (samples,), (samples, channels) or (channels, samples). Floats may have any scale; integers
    have their type's, and are turned down as a whole if they would overflow. `noise` is an optional sample
    of the noise alone, at the same rate. `estimator` is hybrid, linear or mmse; `max_attenuation` is in dB.
    """
    given, rate = np.asarray(samples), _whole_rate(rate)
    source, options = _by_channel(given), EnhanceOptions(estimator, max_attenuation)
    with blame("noise"):
        sample = None if noise is None else noise_energies(as_float(_by_channel(np.asarray(noise))), rate, rate)
    result = np.empty(given.shape, given.dtype if given.dtype.kind == "f" else np.float32)
    blocks = (as_float(source[start : start + _BLOCK_SAMPLES]) for start in range(0, len(source), _BLOCK_SAMPLES))
    target, done = _by_channel(result), 0
    for block in enhance_stream(cached_model(model or PRETRAINED), blocks, rate, options, sample):
        target[done : done + len(block)] = block
        done += len(block)
    if given.dtype.kind == "f":
        return result
    zero, full = _integer_scale(given.dtype)
    peak = float(np.abs(result).max(initial=1e-9))
    return np.rint(result * min(full, (full - max(1, full * 1e-6)) / peak) + zero).astype(given.dtype)


def recognize(samples: ArrayLike, rate: int, *, model: str | Path) -> "list[Word]":
    """The words in speech, each with its `text`, and its `start` and `duration` in seconds.

    `model` is a recipe's pmc, vts or robust folder. Of several channels, the first is recognised.
    """
    return cached_model(model, recogniser=True)(as_float(_by_channel(np.asarray(samples))[:, 0]), _whole_rate(rate))
