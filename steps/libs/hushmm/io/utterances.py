"""The utterances of a file, a folder, a data directory or a wav rspecifier."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hushmm.base import Array, InputError, blame, log
from hushmm.io.audio import WAVE, Audio, first_channel
from hushmm.io.datadir import Segment, is_data_dir, parse_segment
from hushmm.io.media.folders import Listing, list_folder
from hushmm.io.media.reader import open_sound
from hushmm.io.media.sound import Sound
from hushmm.io.objects import INT_VECTOR
from hushmm.io.ownership import STANDARD_INPUT
from hushmm.io.streams import is_specifier, read_mapping
from hushmm.io.tables import Spool, parse_rspecifier, read_table
from hushmm.io.validation import table_paths
from hushmm.signal.resampling import check_rate, resample
from hushmm.signal.stft import Framing, split_frames

_OVERSHOOT_SECONDS = 0.5
_LONGEST_EXAMPLE_FRAMES = 2000  # each example is mixed whole, so longer utterances are cut


class Utterance(NamedTuple):
    """Open each in its turn, or not at all."""

    key: str
    place: str  # for messages
    open: Callable[[], AbstractContextManager[Sound]]
    entry: str | Path = ""  # what it reads
    segment: Segment | None = None


def with_channel(sound: Sound, channel: int, place: str) -> Sound:
    if not 0 <= channel < sound.channels:
        raise InputError(f"{place}: there is no channel {channel}; they count from 0")
    return replace(sound, channels=1, blocks=(block[:, channel : channel + 1] for block in sound.blocks))


class _Cutter:
    """Cuts segments, in the order of their starts, as the recording passes. It holds only what they overlap by."""

    def __init__(self, entry: str, place: str, stack: ExitStack) -> None:
        self._open = lambda: stack.enter_context(open_sound(entry, place))
        self._sound: Sound | None = None
        self._failure: InputError | None = None
        self._held: list[tuple[int, Array]] = []  # blocks, behind the number of their first sample
        self._count = 0

    @contextmanager
    def _remembering_failure(self) -> Iterator[None]:
        if self._failure:
            raise self._failure
        try:
            yield
        except InputError as error:
            self._failure = error
            raise

    def _passing(self, sound: Sound, keep_from: float) -> Iterator[tuple[int, Array]]:
        earlier = self._held
        self._held = [(at, block) for at, block in self._held if at + len(block) > keep_from]
        yield from earlier
        while True:
            with self._remembering_failure():
                block = next(sound.blocks, None)
            if block is None:
                return
            at = self._count
            self._count = self._count + len(block)
            if self._count > keep_from:
                self._held.append((at, block))
            yield at, block

    def _cut(self, sound: Sound, segment: Segment, next_start: float, place: str) -> Iterator[Array]:
        first = math.floor(segment.start * sound.rate + 0.5)
        last = math.floor(segment.end * sound.rate + 0.5) if segment.end != -1 else 1 << 62
        for at, block in self._passing(sound, next_start * sound.rate - 1):
            yield block[max(first - at, 0) : max(last - at, 0)]
            if at + len(block) >= last and next_start < math.inf:  # the last segment reads on, to any fault at the end
                return
        seconds = self._count / sound.rate
        if segment.start >= seconds or segment.end > seconds + _OVERSHOOT_SECONDS:
            raise InputError(f"{place}: the segment lies beyond the {seconds:.2f} s of {segment.recording}")

    def open(self, segment: Segment, next_start: float, place: str) -> AbstractContextManager[Sound]:
        with self._remembering_failure():
            sound = self._sound = self._sound or self._open()
        expected = None if segment.end == -1 else round((segment.end - segment.start) * sound.rate)
        cut = replace(sound, blocks=self._cut(sound, segment, next_start, place), expected=expected)
        return nullcontext(cut if segment.channel is None else with_channel(cut, segment.channel, place))


def _segments(folder: Path) -> Iterator[Utterance]:
    """Each recording is read once, so the order is that of the recordings."""
    recordings = read_mapping(folder / "wav.scp")
    segments = []
    for key, value in read_mapping(folder / "segments").items():
        with blame(f"{folder / 'segments'}: {key}"):
            segment = parse_segment(value)
            if segment.recording not in recordings:
                raise InputError(f"wav.scp has no recording '{segment.recording}'")
        segments.append((segment.recording, segment.start, key, segment))
    for recording, group in groupby(sorted(segments), key=lambda row: row[0]):
        _, starts, keys, cuts = zip(*group, strict=True)
        with ExitStack() as stack:
            cutter = _Cutter(recordings[recording], f"{folder / 'wav.scp'}: {recording}", stack)
            for key, segment, next_start in zip(keys, cuts, (*starts[1:], math.inf), strict=True):
                place = f"{folder / 'segments'}: {key}"
                yield Utterance(
                    key, place, partial(cutter.open, segment, next_start, place), recordings[recording], segment
                )


def _key_of(path: Path) -> str:
    return "_".join(path.with_suffix("").as_posix().encode(errors="backslashreplace").decode().split())


def keyed_files(folder: Path, paths: list[Path]) -> dict[str, Path]:
    """Keyed by path with no suffix and no spaces."""
    files: dict[str, Path] = {}
    for path in paths:
        if files.setdefault(key := _key_of(path.relative_to(folder)), path) != path:
            raise InputError(f"{files[key]} and {path} would both have the key '{key}'")
    return files


def _in_memory(samples: Array, rate: int) -> AbstractContextManager[Sound]:
    return nullcontext(Sound(rate, samples.shape[1], iter([samples])))


def require_whole(listing: Listing) -> None:
    if listing.failures:
        raise InputError(listing.failures[0])


def list_utterances(source: str | Path, account: Callable[[Listing], None] = require_whole) -> Iterator[Utterance]:
    """`account` is told what else a folder holds."""
    path = Path(source)
    if source == "-":
        yield Utterance("stdin", "standard input", partial(open_sound, "-", "standard input"))
    elif isinstance(source, str) and is_specifier(source):
        flags, name = parse_rspecifier(source)
        for key, entry in read_mapping(name).items() if "scp" in flags else ():
            yield Utterance(key, f"{name}: {key}", partial(open_sound, entry, f"{name}: {key}"), entry)
        for key, (samples, rate) in () if "scp" in flags else read_table(source, WAVE):
            yield Utterance(key, f"{name}: {key}", partial(_in_memory, samples, rate))
    elif is_data_dir(path):
        yield from _segments(path) if (path / "segments").exists() else list_utterances(f"scp:{path}/wav.scp")
    else:
        listing = list_folder(path) if path.is_dir() else Listing([path], [], [], [])
        account(listing)
        if not listing.audio:
            raise InputError(f"{source} holds neither a wav.scp nor audio files")
        for key, file in keyed_files(path if path.is_dir() else path.parent, listing.audio).items():
            yield Utterance(key, str(file), partial(open_sound, file), file)


def inputs_of(*sources: str | Path) -> Iterator[str | Path]:
    """The files and wav.scp entries that make up each source, found without reading any audio."""
    for source in sources:
        if isinstance(source, str) and is_specifier(source):
            flags, name = parse_rspecifier(source)
            yield STANDARD_INPUT if name == "-" else name
            yield from read_mapping(name).values() if "scp" in flags and os.path.isfile(name) else ()
        elif is_data_dir(Path(source)):
            yield from (*table_paths(Path(source)), *inputs_of(f"scp:{source}/wav.scp"))
        elif os.path.isdir(source):
            yield from (*list_folder(Path(source)).audio, *Path(source).glob("model.*"))
        else:
            yield STANDARD_INPUT if source == "-" else Path(source)


def skips_bad_entries(source: str | Path) -> bool:
    return isinstance(source, str) and is_specifier(source) and "p" in parse_rspecifier(source)[0]


def _in_reading_order(source: str | Path) -> Iterator[tuple[str, Audio]]:
    for utterance in list_utterances(source):
        try:
            with utterance.open() as sound:
                audio = first_channel(sound, utterance.place)
            with blame(utterance.place):
                check_rate(audio.rate)
        except InputError as error:
            if not skips_bad_entries(source):
                raise
            log(f"WARNING: skipping {error}")
        else:
            yield utterance.key, audio


def read_utterances(source: str | Path) -> Iterator[tuple[str, Audio]]:
    """Mono audio. Segments come sorted by key, as Kaldi needs: those that are cut too early wait on disk."""
    if not (is_data_dir(Path(source)) and (Path(source) / "segments").exists()):
        yield from _in_reading_order(source)
        return
    due = sorted(read_mapping(Path(source) / "segments"), reverse=True)
    early = Spool(())
    rates = {}
    for key, audio in _in_reading_order(source):
        if key == due[-1]:
            yield due.pop(), audio
        else:
            early.add(key, audio.samples)
            rates[key] = audio.rate
        while due and due[-1] in rates:
            yield due[-1], Audio(early[due[-1]], rates[due.pop()])


def read_at_rate(source: str | Path, rate: int) -> Iterator[tuple[str, Array]]:
    return ((key, resample(*audio, rate)) for key, audio in read_utterances(source))


def read_noises(sources: Sequence[str], rate: int) -> Iterator[Array]:
    for source in sources:
        for key, samples in read_at_rate(source, rate):
            if not len(samples) or not np.ptp(samples):
                raise InputError(f"{source}: {key}: a noise cannot be empty or digital silence")
            yield samples


def read_training_audio(
    audio: str, alignments: str, noises: Sequence[str], framing: Framing
) -> tuple[Spool, Spool, list[Array]]:
    """Clean speech, its alignments and the noise recordings, checked against each other."""
    speech = Spool(read_at_rate(audio, framing.rate))
    pieces = Spool(())
    aligned = Spool(())
    for key, pdfs in Spool(read_table(alignments, INT_VECTOR)).items():
        if key not in speech or len(split_frames(samples := speech[key], framing)) != len(pdfs):
            raise InputError(f"{alignments}: {key}: {audio} has no utterance of this name with {len(pdfs)} frames")
        edges = np.linspace(0, len(pdfs), len(pdfs) // _LONGEST_EXAMPLE_FRAMES + 2).astype(int)
        for first, end in pairwise(edges.tolist()):
            stop = (end - 1) * framing.shift + framing.length if end < len(pdfs) else None
            pieces.add(f"{key} {first}", samples[first * framing.shift : stop])
            aligned.add(f"{key} {first}", pdfs[first:end])
    if not aligned:
        raise InputError(f"{alignments} is empty")
    return pieces, aligned, list(read_noises(noises, framing.rate))
