"""Finding the recordings below a folder, and accounting for every other file."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hushmm.base import InputError, NotAudioError
from hushmm.io.media.formats import AUDIO_SUFFIXES, VIDEO_SUFFIXES
from hushmm.io.media.reader import open_sound

_NEVER_AUDIO = {".txt", ".md", ".csv", ".tsv", ".json", ".xml", ".pdf", ".jpg", ".png", ".lab", ".scp", ".ark"}


class Listing(NamedTuple):
    audio: list[Path]
    others: list[Path]
    hidden: list[Path]  # files, and folders that were not entered
    failures: list[str]


def _holds_audio(path: Path) -> bool:
    """By the suffix where that settles it, so that a damaged recording fails rather than being passed over."""
    suffix = path.suffix.lower()
    if suffix in AUDIO_SUFFIXES or suffix in _NEVER_AUDIO or not path.is_file():
        return suffix in AUDIO_SUFFIXES and not path.is_fifo()
    with suppress(InputError):
        try:
            with open_sound(path):
                pass
        except NotAudioError as error:
            return suffix in VIDEO_SUFFIXES and "no sound track" not in str(error)
    return True


def _walk(folder: Path, ancestors: tuple[str, ...], listing: Listing) -> Iterator[Path]:
    if (real := os.path.realpath(folder)) in ancestors:  # a link back up, to files that are listed already
        return
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        listing.failures.append(f"cannot read {folder}: {error.strerror}")
        return
    for path in paths:
        if path.name.startswith(".") or path.name in ("$RECYCLE.BIN", "__MACOSX"):
            listing.hidden.append(path)
        elif path.is_dir():
            yield from _walk(path, (*ancestors, real), listing)
        elif not path.exists():
            listing.failures.append(f"{path}: the link leads nowhere")
        else:
            yield path


def list_folder(folder: Path) -> Listing:
    """Linked folders are followed."""
    listing = Listing([], [], [], [])
    for path in _walk(folder, (), listing):
        (listing.audio if _holds_audio(path) else listing.others).append(path)
    return listing


def audio_files(folder: Path) -> list[Path]:
    listing = list_folder(folder)
    if listing.failures:
        raise InputError(listing.failures[0])
    return listing.audio
