"""The Python calls: hushmm.enhance and hushmm.recognize."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hushmm.base import Array, InputError, blame
from hushmm.enhancement.methods import Method
from hushmm.enhancement.options import EnhanceOptions
from hushmm.enhancement.stream import MAX_CHANNELS, enhance_stream, noise_spectra
from hushmm.io.loading import load_enhancer, load_transcriber
from hushmm.io.media.reader import check_samples, mixed_down
from hushmm.signal.resampling import check_rate

if TYPE_CHECKING:
    from hushmm.recognition.transcript import Alternative, Word

_BLOCK_SAMPLES = 1 << 18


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


def _as_float(samples: Array) -> Array:
    if samples.dtype.kind != "f":
        zero, full = _integer_scale(samples.dtype)
        return (samples.astype("f") - zero) / full
    return check_samples(samples).astype("f", copy=False)


def _blocks(samples: Array) -> Iterator[Array]:
    return (_as_float(samples[start : start + _BLOCK_SAMPLES]) for start in range(0, len(samples), _BLOCK_SAMPLES))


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
    for_: str = EnhanceOptions.for_,
) -> Array:
    """Remove the noise from speech. The result has the shape and type of `samples`.

    `samples` is (samples,), (samples, channels) or (channels, samples). Floats may have any scale; integers
    have their type's, and are turned down as a whole if they would overflow. `noise` is an optional sample
    of the noise alone, at the same rate. `model` is "fast", or a folder from hushmm train. The other arguments are
    the options of `hushmm enhance`.
    """
    given = np.asarray(samples)
    rate = _whole_rate(rate)
    source = _by_channel(given)
    options = EnhanceOptions(estimator, max_attenuation, for_=for_)
    with blame("noise"):
        sample = None if noise is None else noise_spectra(_as_float(_by_channel(np.asarray(noise))), rate, rate)
    result = np.empty(given.shape, given.dtype if given.dtype.kind == "f" else np.float32)
    target = _by_channel(result)
    done = 0
    for block in enhance_stream(Method(load_enhancer(model), rate, options, sample), _blocks(source)):
        target[done : done + len(block)] = block
        done += len(block)
    if given.dtype.kind == "f":
        return result
    zero, full = _integer_scale(given.dtype)
    peak = float(np.abs(result).max(initial=1e-9))
    return np.rint(result * min(full, (full - max(1, full * 1e-6)) / peak) + zero).astype(given.dtype)


def recognize(
    samples: ArrayLike, rate: int, *, model: str | Path, lexicon: str | Path = "", arpa: str | Path = ""
) -> "list[Word]":
    """The words in speech, each with its `text`, its `start` and `duration` in seconds, and a `confidence` up to 1.

    `model` is the folder of a recipe's system. A `lexicon` or an `arpa` file replaces the system's own.
    Several channels are mixed down.
    """
    blocks = mixed_down(_blocks(_by_channel(np.asarray(samples))))
    return load_transcriber(model, lexicon, arpa)(blocks, _whole_rate(rate))


def recognize_nbest(
    samples: ArrayLike, rate: int, count: int, *, model: str | Path, lexicon: str | Path = "", arpa: str | Path = ""
) -> "list[Alternative]":
    """Up to `count` different sentences, the best first. Each has `words` as from `recognize`, and a `score`.

    That is its log probability less the best one's.
    """
    from hushmm.recognition.transcript import check_nbest

    check_nbest(count)
    transcriber = load_transcriber(model, lexicon, arpa)
    blocks = mixed_down(_blocks(_by_channel(np.asarray(samples))))
    recording = transcriber.listen(blocks, _whole_rate(rate), keep_lattice=True)
    return transcriber.transcripts([recording])[0].alternatives(count)
