"""Enhancing one recording, from wherever it comes to wherever it goes."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hushmm.base import Array, InputError, blame
from hushmm.cli.accounts import with_progress
from hushmm.enhancement.methods import Method
from hushmm.enhancement.options import EnhanceOptions
from hushmm.enhancement.stream import MAX_CHANNELS, enhance_stream, noise_spectra
from hushmm.io.loading import load_enhancer
from hushmm.io.media.reader import open_sound, rereadable
from hushmm.io.media.sound import Sound
from hushmm.io.media.writer import stream_wav, write_recording
from hushmm.io.ownership import sign
from hushmm.io.streams import open_output
from hushmm.signal.resampling import check_rate

WRITER = "hushmm enhance"
TIME_RANGE = re.compile(r"(\d+\.?\d*|\.\d+)[-:](\d+\.?\d*|\.\d+)")
MAX_NOISE_SECONDS = 60
_HELD_SECONDS = 120  # of a file on its way to a pipe: cleaned in a moment, and more than most utterances


def _excerpt(sound: Sound, start: float, end: float) -> tuple[Array, float]:
    """The samples between two times, and how many seconds were read to find them."""
    first = round(start * sound.rate)
    last = round(end * sound.rate)
    kept = [np.zeros((0, sound.channels), np.float32)]
    place = 0
    for block in sound.blocks:
        kept.append(block[max(first - place, 0) : last - place].copy())
        if (place := place + len(block)) >= last:
            break
    return np.vstack(kept), place / sound.rate


@dataclass(frozen=True)
class Cleaner:
    model: str
    options: EnhanceOptions
    noise: str = ""
    plot: str = ""
    for_kaldi: bool = False

    @property
    def _noise_range(self) -> re.Match[str] | None:
        return None if os.path.exists(self.noise) else TIME_RANGE.fullmatch(self.noise)

    def _noise_sample(self, recording: str | Path, name: str, rate: int) -> Array | None:
        if not self.noise:
            return None
        span = self._noise_range
        start, end = map(float, span.groups()) if span else (0, MAX_NOISE_SECONDS)
        end = min(end, start + MAX_NOISE_SECONDS)
        with blame(f"--noise {self.noise}"):
            with open_sound(recording, name) if span else open_sound(Path(self.noise)) as sound:
                samples, seconds = _excerpt(sound, start, end)
            if span and not start < end <= seconds + 0.5:
                raise InputError(f"not a range within the {seconds:.2f} s of {name}")
            return noise_spectra(samples, sound.rate, rate)

    @contextmanager
    def _cleaned(self, source: str | Path, name: str) -> Iterator[Sound]:
        with open_sound(source, name) as sound:
            with blame(name):
                check_rate(sound.rate)
                if sound.channels > MAX_CHANNELS:
                    raise InputError(f"there are {sound.channels} channels, and the limit is {MAX_CHANNELS}")
            method = Method(
                load_enhancer(self.model), sound.rate, self.options, self._noise_sample(source, name, sound.rate)
            )
            picture = None
            if self.plot:
                from hushmm.cli.picture import Picture

                picture = Picture(sound.rate)
            yield replace(sound, blocks=enhance_stream(method, with_progress(sound, name), sound.is_stalled, picture))
            if picture:
                picture.save(Path(self.plot))
                sign(Path(self.plot), WRITER)

    def _stream(self, source: str | Path, name: str, target: str | Path) -> None:
        with self._cleaned(source, name) as sound, open_output(target) as stream:
            stream_wav(
                stream, sound, 0 if sound.is_stalled else _HELD_SECONDS, "standard output" if target == "-" else target
            )

    def clean(self, source: str | Path, name: str, target: str | Path) -> None:
        """`target` is a file, or `-`."""
        streamed = target == "-" or (os.path.exists(target) and not os.path.isfile(target))
        if streamed and not self._noise_range:
            return self._stream(source, name, target)
        with rereadable(source, name) as recording:
            if streamed:
                return self._stream(recording, name, target)
            write_recording(Path(target), lambda: self._cleaned(recording, name), recording, self.for_kaldi)
            sign(Path(target), WRITER)

    def __call__(self, job: tuple[str | Path, str, Path]) -> str:
        """One file of a batch; returns its error, if it has one."""
        try:
            self.clean(*job)
        except InputError as error:
            return str(error)
        except OSError as error:
            return f"{job[1]}: {error}"
        return ""
