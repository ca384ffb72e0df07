#!/usr/bin/env python3
"""Fetch the public corpora that are not yet in the corpora folder. Each is verified before it gets its name.

An archive that is already in that folder, under the name that an error message gives, is used instead.
Example: local/download.py downloads fsdd an4 noisex92/volvo.wav books
"""

import hashlib
import http.client
import shlex
import shutil
import sys
import tarfile
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import soundfile
from tqdm import tqdm

from hushmm.base import Array, InputError, blame
from hushmm.cli.command import run_step
from hushmm.io.audio import read_audio
from hushmm.io.media.folders import audio_files
from hushmm.io.scores import read_tsv
from hushmm.io.streams import open_output
from hushmm.signal.resampling import resample

FSDD = "https://github.com/Jakobovski/free-spoken-digit-dataset/archive/v1.0.10.zip"
AN4 = "https://github.com/cmusphinx/an4/archive/b567d132f43304e70a2b2eca6077f22255311812.zip"
SPIB = "http://spib.linse.ufsc.br/data/noise/{}.mat"
SPEECH_COMMANDS = "https://storage.googleapis.com/download.tensorflow.org/data/speech_commands_v0.02.tar.gz"
MAX_UNPACKED_BYTES = 1 << 30
CONTENT_SUFFIXES = (".wav", ".flac", ".ogg", ".xhtml", ".dict")
NOISEX_SECONDS = 235
NOISEX_RATES = (8000, 19980)

# A resampled noise has no fixed checksum, so it is known by its octave levels from 100 to 3200 Hz, in dB.
NOISEX_OCTAVES = {
    "noisex92/babble.wav": (-6, -6, -4, -10, -14),
    "noisex92/f16.wav": (-8, -9, -4, -8, -8),
    "noisex92/factory1.wav": (-8, -6, -6, -7, -9),
    "noisex92/m109.wav": (-9, -3, -6, -12, -16),
    "noisex92/machinegun.wav": (-3, -4, -13, -21, -25),
    "noisex92/volvo.wav": (0, -13, -16, -21, -27),
    "noisex92/white.wav": (-15, -12, -9, -6, -3),
    "noise16k/buccaneer1.flac": (-9, -8, -9, -5, -5),
    "noise16k/factory2.flac": (-5, -5, -7, -9, -13),
    "noise16k/hfchannel.flac": (-22, -13, -10, -5, -3),
}
# These two were measured on 8-bit copies, whose rounding noise and aliasing lift the top two octaves.
COARSE_COPIES = ("m109", "machinegun")
OCTAVE_TOLERANCE_DB = 3
COARSE_TOLERANCE_DB = 6
BACKGROUND_OCTAVES = {
    "noise16k/doing_the_dishes.flac": (-16, -12, -4, -5, -7),
    "noise16k/exercise_bike.flac": (-7, -9, -9, -6, -6),
    "noise16k/running_tap.flac": (-9, -13, -10, -7, -3),
}


class Download(NamedTuple):
    url: str
    archive: str
    unpack: Callable[[Path, Path], None]  # the archive, and the file or folder to make of it
    gigabytes: float = 0  # if it is so large that the user is asked first


def samples_digest(folder: Path) -> str:
    """Covers the decoded samples, so it holds for WAV and FLAC copies alike."""
    digest = hashlib.sha256()
    for path in sorted(audio_files(folder), key=lambda path: path.stem):
        digest.update(path.stem.encode() + read_audio(path).samples.tobytes())
    return digest.hexdigest()


def zipped_corpus(audio_folder: str, digest: str) -> Callable[[Path, Path], None]:
    def unpack(archive: Path, target: Path) -> None:
        scratch = target.with_name("unpacked")
        with zipfile.ZipFile(archive) as content:
            if sum(member.file_size for member in content.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError("it unpacks to far more than the corpus")
            content.extractall(scratch)  # zipfile keeps every member inside, and makes no links
        roots = [path.parent for path in scratch.glob(f"*/{audio_folder}")]
        if len(roots) != 1 or samples_digest(roots[0] / audio_folder) != digest:
            raise InputError("its audio is not the expected corpus")
        roots[0].rename(target)

    return unpack


def write_noise(samples: Array, rate: int, octaves: tuple[int, ...], target: Path) -> None:
    power = np.abs(np.fft.rfft(samples)) ** 2
    found = np.histogram(np.fft.rfftfreq(len(samples), 1 / rate), 100 * 2.0 ** np.arange(6), weights=power)[0] + 1e-30
    excess = 10 * np.log10(found / found.sum()) - octaves
    if target.stem in COARSE_COPIES:
        excess = np.append(excess[:3], excess[3:].clip(0)) * OCTAVE_TOLERANCE_DB / COARSE_TOLERANCE_DB
    if np.abs(excess).max() > OCTAVE_TOLERANCE_DB:
        raise InputError("its spectrum is not that of the expected noise")
    soundfile.write(target, 0.9 * samples / np.abs(samples).max(), rate, "PCM_16")


def noisex(name: str) -> Download:
    def unpack(archive: Path, target: Path) -> None:
        from scipy.io import loadmat

        arrays = [value for value in loadmat(archive).values() if isinstance(value, np.ndarray)]
        samples = max(arrays, key=np.size).ravel().astype("f")
        rates = [rate for rate in NOISEX_RATES if abs(len(samples) / rate - NOISEX_SECONDS) < 5]  # the file has none
        if not rates:
            raise InputError(f"it does not hold {NOISEX_SECONDS} s of noise")
        rate, seconds = (8000, None) if name.startswith("noisex92") else (16000, 20)
        samples = resample(samples - samples.mean(), rates[0], rate)[: seconds and seconds * rate]
        write_noise(samples, rate, NOISEX_OCTAVES[name], target)

    return Download(SPIB.format(Path(name).stem), f"{Path(name).stem}.mat", unpack)


def background_noise(name: str) -> Download:
    def unpack(archive: Path, target: Path) -> None:
        with tarfile.open(archive) as content:
            for member in content:
                wanted = member.name.endswith(f"_background_noise_/{target.stem}.wav") and member.isfile()
                if wanted and member.size < MAX_UNPACKED_BYTES:
                    samples, rate = soundfile.read(content.extractfile(member))
                    return write_noise(samples, rate, BACKGROUND_OCTAVES[name], target)
        raise InputError(f"it holds no {target.stem}.wav")

    return Download(SPEECH_COMMANDS, SPEECH_COMMANDS.rpartition("/")[2], unpack, 2.3)


def subfolder(path: str, files: int) -> Callable[[Path, Path], None]:
    """`path` lies below the archive's one top folder. It is known by holding so many recordings or texts."""

    def unpack(archive: Path, target: Path) -> None:
        scratch = target.with_name("unpacked")
        if zipfile.is_zipfile(archive):
            shutil.unpack_archive(archive, scratch, "zip")
        else:
            with tarfile.open(archive) as content:
                content.extractall(scratch, filter="data")
        roots = [top / path for top in scratch.iterdir() if (top / path).is_dir()]
        found = sum(file.suffix.lower() in CONTENT_SUFFIXES for root in roots for file in root.rglob("*"))
        if len(roots) != 1 or found < files:
            raise InputError(f"it holds {found} of the corpus's {files} files")
        roots[0].rename(target)

    return unpack


def listed_corpora() -> dict[str, Download]:
    """The large corpora, each under 1 GB."""
    return {
        row["folder"]: Download(
            row["url"],
            f"{Path(row['folder']).name}{Path(row['url']).suffix}",
            subfolder(row["path"], int(row["files"])),
        )
        for row in read_tsv(Path(__file__).with_name("corpora.tsv"))
    }


DOWNLOADS = {
    **listed_corpora(),
    "fsdd": Download(
        FSDD,
        "fsdd.zip",
        zipped_corpus("recordings", "b30cbe5ee4871946b50b1d6254fe96392c95a1f1a708828ec8f7c5f3ca0e5bdb"),
    ),
    "an4": Download(
        AN4, "an4.zip", zipped_corpus("wav", "60f071df39c1d911bf966ea838448cd32d95e315d275eff36dc1aac79d4d1319")
    ),
    **{name: noisex(name) for name in NOISEX_OCTAVES},
    **{name: background_noise(name) for name in BACKGROUND_OCTAVES},
}


def fetch(url: str, archive: Path) -> None:
    with urllib.request.urlopen(url, timeout=30) as response, open_output(archive) as file:
        with tqdm.wrapattr(file, "write", total=response.length, desc=archive.name) as counted:
            shutil.copyfileobj(response, counted)
        if response.length:  # what is left of the promised length
            raise ConnectionError("the download was cut short")


def install(download: Download, archive: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch,
        blame(f"{archive} (delete it to fetch it again)"),
    ):
        made = Path(scratch, target.name)
        try:
            download.unpack(archive, made)
        except InputError:
            raise
        except Exception as error:  # each format's reader has its own kinds
            raise InputError(f"it is damaged: {error}") from None
        made.rename(target)


def confirm(name: str, download: Download, corpora: Path) -> None:
    question = f"{name} comes in a download of {download.gigabytes:g} GB"
    if not (sys.stdin.isatty() and input(f"{question}. Fetch it? [y/N] ").strip().lower() in ("y", "yes")):
        raise InputError(f"{question}; to allow it, run: local/download.py --yes {shlex.quote(str(corpora))} {name}")


def main(
    corpora: Annotated[Path, "folder of corpora"],
    *wanted: Annotated[str, "corpus, or a file in one"],
    yes: Annotated[bool, "Fetch archives of more than 1 GB without asking."] = False,
) -> None:
    # What has no download is left to the caller, which knows why it wants the file.
    names = [
        name
        for name in DOWNLOADS
        if any(Path(path).is_relative_to(name) or Path(name).is_relative_to(path) for path in wanted)
    ]
    missing = [name for name in names if not (corpora / name).exists()]
    for name in {DOWNLOADS[name].archive: name for name in missing}.values():
        if DOWNLOADS[name].gigabytes and not yes and not (corpora / DOWNLOADS[name].archive).exists():
            confirm(name, DOWNLOADS[name], corpora)
    for name in missing:
        download = DOWNLOADS[name]
        try:
            if not (corpora / download.archive).exists():
                fetch(download.url, corpora / download.archive)
        except (OSError, http.client.HTTPException, InputError) as error:
            lines = {
                f"  {DOWNLOADS[n].url} as {corpora / DOWNLOADS[n].archive}" for n in missing[missing.index(name) :]
            }
            advice = "Pass --corpora with a folder that has the corpora, or save these by hand and run again:"
            raise InputError("\n".join([f"cannot fetch {download.url}: {error}", advice, *sorted(lines)])) from None
        install(download, corpora / download.archive, corpora / name)


if __name__ == "__main__":
    run_step(main)
